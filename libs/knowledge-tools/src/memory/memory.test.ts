import fs from 'node:fs';

import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';

import { itEmbeds } from '../testing/embedding.suite.ts';
import { type KnowledgeHost, startKnowledge } from '../testing/knowledge-host.ts';

let host: KnowledgeHost;
beforeAll(async () => {
  host = await startKnowledge();
}, 60_000);
afterAll(() => host.stop());

const paths = (found: any) => found.results.map(({ path }: any) => path);
const agents = {
  coder: { context_files: { 'SOUL.md': 'template', 'HOUSE.md': 'checklist' } },
  fixed: { type: 'predefined', context_files: { 'SOUL.md': 'fixed soul' } },
  evolving: { type: 'predefined', self_evolve: true, context_files: { 'SOUL.md': 'first soul' } },
};

it('searches and patches virtual files together with those on the disk', async () => {
  const tenant = host.tenant({ agents });
  const agent = tenant.as('fixed');
  const apply = (...parts: string[]) =>
    agent.text('apply_patch', { patch: ['*** Begin Patch', ...parts, '*** End Patch'].join('\n') });
  await apply('*** Add File: memory/a/b.md\n+old soul', '*** Add File: real\n+real soul');
  const found = 'SOUL.md:1:fixed soul\nmemory/a/b.md:1:old soul\nreal:1:real soul';
  expect(await agent.text('grep', { pattern: 'soul' })).toBe(found);
  expect(await agent.text('glob', { pattern: '**', path: 'memory' })).toBe('memory/a/b.md');
  expect(await tenant.as('fixed', 'u2').text('grep', { pattern: 'soul' })).toBe(
    'SOUL.md:1:fixed soul',
  );

  const parts = ['memory/a/b.md', 'real', 'SOUL.md'].map(
    (path) => `*** Update File: ${path}\n+more soul`,
  );
  expect(await apply(...parts)).toMatch(/^Nothing was changed.*only an administrator/);
  expect(await agent.text('grep', { pattern: 'soul' })).toBe(found);
});

describe('context files', () => {
  it("gives each of an open agent's users their own, starting from the template", async () => {
    const tenant = host.tenant({ agents });
    await tenant.as().call('edit', { path: 'SOUL.md', old_string: 'template', new_string: 'mine' });
    await tenant.as('coder', '').write('TOOLS.md', 'anonymous');
    expect(await tenant.as().read('SOUL.md')).toBe('mine');
    expect(await tenant.as('coder', 'u2').read('SOUL.md')).toBe('template');
    expect(await tenant.as('coder', 'u2').read('TOOLS.md')).toMatch(/No file/);
  });

  it("lets a predefined agent's users change only their USER.md", async () => {
    const tenant = host.tenant({ agents });
    const agent = tenant.as('fixed');
    expect((await agent.write('SOUL.md', 'x')).forLlm).toMatch(/only an administrator/);
    await agent.write('USER.md', 'likes tea');
    expect(await host.knowledge.files.forPrompt(agent.reader)).toEqual([
      { name: 'SOUL.md', content: 'fixed soul', scope: 'agent' },
      { name: 'USER.md', content: 'likes tea', scope: 'user' },
    ]);
    expect(await tenant.as('fixed', 'u2').read('USER.md')).toMatch(/No file/);
  });

  it("shares a self-evolving agent's SOUL.md until an administrator changes it", async () => {
    const tenant = host.tenant({ agents });
    await tenant.as('evolving').write('SOUL.md', 'evolved');
    expect(await tenant.as('evolving', 'u2').read('SOUL.md')).toBe('evolved');
    const evolving = { ...agents.evolving, context_files: { 'SOUL.md': 'reset' } };
    tenant.configure({ agents: { evolving } });
    expect(await tenant.as('evolving', 'u2').read('SOUL.md')).toBe('reset');
  });
});

describe('virtual paths', () => {
  it('reach the database however they are spelled', async () => {
    const agent = host.tenant({ agents }).as();
    await agent.workspace.ensure();
    const { root } = agent.workspace;
    fs.symlinkSync('.', `${root}/here`);
    for (const file of ['MEMORY.md', 'USER.md', 'memory/a/b.md']) {
      const spellings = [`./${file}`, `x/../${file}`, `${root}//${file}`, `here/${file}`];
      for (const path of spellings)
        await agent.call('write_file', { path, content: '#', append: true });
      for (const path of spellings) expect(await agent.read(path)).toBe('####');
    }
    expect(fs.readdirSync(root)).toEqual(['here']);
  });

  it('are listed among the files on the disk', async () => {
    const agent = host.tenant({ agents }).as();
    await agent.write('memory/days/one.md', 'é');
    await agent.write('memory/data.json', '{}');
    await agent.workspace.write('notes.txt', 'x');
    expect((await agent.text('list_files')).split('\n')).toEqual([
      '[FILE] HOUSE.md (9 bytes)',
      '[FILE] SOUL.md (8 bytes)',
      '[DIR]  memory/',
      '[FILE] notes.txt (1 bytes)',
    ]);
    expect(await agent.text('list_files', { path: 'memory/' })).toBe(
      '[FILE] data.json (2 bytes)\n[DIR]  days/',
    );
    expect((await agent.write('memory/days', 'x')).forLlm).toMatch(/is a folder/);
    expect((await agent.write('memory/data.json/a.md', 'x')).forLlm).toMatch(/is a file/);
  });

  it("give way to a repository's own files, which never become context", async () => {
    const agent = host.tenant({ agents }).as();
    const onDisk = (path: string) => fs.readFileSync(`${agent.workspace.root}/${path}`, 'utf8');
    await agent.write('memory/day.md', 'We saw a heron.');
    for (const path of ['SOUL.md', 'AGENTS.md', 'MEMORY.md', 'memory/pool.c']) {
      await agent.workspace.write(path, 'cloned');
      await agent.call('edit', { path, old_string: 'cloned', new_string: 'edited' });
      expect([await agent.read(path), onDisk(path)]).toEqual(['edited', 'edited']);
    }
    expect((await agent.write('memory/design.md', 'new')).forLlm).toMatch(/on the disk/);
    expect(onDisk('memory/design.md')).toBe('new');
    expect(await agent.text('list_files')).toContain('[FILE] SOUL.md (6 bytes)');
    expect(await agent.text('list_files', { path: 'memory' })).toBe(
      '[FILE] design.md (3 bytes)\n[FILE] pool.c (6 bytes)',
    );
    expect(await agent.read('memory/day.md')).toMatch(/No file.*memory_get/);
    expect(await agent.text('memory_get', { path: 'memory/day.md' })).toBe('We saw a heron.');
    const prompt = await host.knowledge.files.forPrompt(agent.reader);
    expect(prompt.map(({ content }) => content)).toEqual(['template', 'checklist']);
  });

  it('take only notes from an empty memory folder', async () => {
    const agent = host.tenant({ agents }).as();
    fs.mkdirSync(`${agent.workspace.root}/memory`, { recursive: true });
    await agent.write('memory/day.md', 'note');
    await agent.write('memory/pool.c', 'code');
    expect(fs.readdirSync(`${agent.workspace.root}/memory`)).toEqual(['pool.c']);
    expect(await agent.text('memory_get', { path: 'memory/day.md' })).toBe('note');
  });

  it('lose no append across replicas', async () => {
    const tenant = host.tenant();
    const appends = ['MEMORY.md', 'USER.md'].flatMap((path) =>
      Array.from({ length: 20 }, (_, index) =>
        tenant
          .as('coder', 'u1', index % 2)
          .call('write_file', { path, content: 'x', append: true }),
      ),
    );
    await Promise.all(appends);
    expect(await tenant.as().read('MEMORY.md')).toBe('x'.repeat(20));
    expect(await tenant.as().read('USER.md')).toBe('x'.repeat(20));
  });

  it('take NUL in text, and keep odd user ids apart', async () => {
    const tenant = host.tenant();
    const users = ['a\0', 'a\ud800', 'a\ufffd'].map((id) => tenant.as('coder', id));
    for (const [index, user] of users.entries())
      await user.write('MEMORY.md', `zero\0byte ${index}`);
    for (const [index, user] of users.entries()) {
      expect(await user.read('MEMORY.md')).toBe(`zero\0byte ${index}`);
      expect((await user.search('memory_search', { query: 'byte\0' })).count).toBe(1);
    }
  });
});

describe('memory_search', () => {
  it('sees each write at once on another replica, and says that it has only keywords', async () => {
    const tenant = host.tenant();
    const search = (query: string) =>
      tenant.as('coder', 'u1', 1).search('memory_search', { query });
    await tenant.as().write('memory/a.md', '# Notes\n\nThe deploy runs on Fridays.');
    expect(await search('deploying on friday')).toMatchObject({
      results: [{ tier: 'document', path: 'memory/a.md', start_line: 1, end_line: 3 }],
      mode: 'keyword',
      note: expect.stringMatching(/no embedding provider/),
    });
    await tenant
      .as()
      .call('edit', { path: 'memory/a.md', old_string: 'Fridays', new_string: 'Mondays' });
    expect([(await search('friday')).count, (await search('monday')).count]).toEqual([0, 1]);
    await tenant.as().write('memory/a.md', '');
    expect((await search('monday')).count).toBe(0);
  });

  it('keeps tenants, agents and users apart', async () => {
    const [tenant, other] = [host.tenant({ agents }), host.tenant()];
    await tenant.as().write('MEMORY.md', 'zebra');
    for (const stranger of [
      tenant.as('fixed'),
      tenant.as('coder', 'u2'),
      tenant.as('coder', ''),
      other.as(),
    ]) {
      expect((await stranger.search('memory_search', { query: 'zebra' })).count).toBe(0);
    }
  });

  it('gives short abstracts, one for each file before any second', async () => {
    const agent = host.tenant().as();
    const filler = 'Nothing of note happened here. '.repeat(25);
    await agent.write('memory/long.md', `${filler}The otter swam.\n\n${filler}Otter, otter.`);
    await agent.write('memory/weak.md', `${filler} otter ${filler}`);
    const found = await agent.search('memory_search', { query: 'otter' });
    expect(paths(found)).toEqual(['memory/long.md', 'memory/weak.md', 'memory/long.md']);
    for (const { snippet } of found.results) expect(snippet).toMatch(/^(?=.*otter).{1,410}$/is);
    const lines = { path: 'memory/long.md', from: found.results[0].start_line, lines: 1 };
    expect(await agent.text('memory_get', lines)).toMatch(/Otter, otter\.$/);
  });

  it('finds episodes, which memory_expand reads for their owner alone', async () => {
    const tenant = host.tenant();
    const summary = `We planned the Lisbon trip. ${'Then more. '.repeat(80)}`;
    const episode = { summary, sessionKey: 's1', at: new Date(), key: 'turn 1' };
    const id = await host.knowledge.memory.addEpisode(tenant.as().reader, episode);
    expect(await host.knowledge.memory.addEpisode(tenant.as().reader, episode)).toBe(id);
    const { results } = await tenant.as().search('memory_search', { query: 'lisbon' });
    expect(results).toMatchObject([{ tier: 'episodic', episodic_id: id, session_key: 's1' }]);
    expect(await tenant.as().text('memory_expand', { id })).toBe(summary);
    expect(await tenant.as('coder', 'u2').text('memory_expand', { id })).toMatch(/No episode/);
    expect(await tenant.as().text('memory_expand', { id: 'nonsense' })).toMatch(/No episode/);
    expect(await tenant.as().text('list_files')).toMatch(/empty/);
  });
});

describe('with an exact scan', () => {
  itEmbeds(() => host);
});
