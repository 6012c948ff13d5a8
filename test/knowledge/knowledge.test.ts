import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { json } from 'node:stream/consumers';

import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';

import { pause } from '#concurrency';
import { FileLocks } from '#file-tools';
import { mediaWorkersService } from '#services/media-workers';
import { secureCliExecService } from '#services/secure-cli-exec';
import { supervisorService } from '#services/subagent-supervisor';
import { gatewayService } from '#services/tool-gateway';
import { eventually, type Plane, startPlane } from '#testing';

const token = `ghp_${'a1B2c3D4e'.repeat(4)}`;
const config = {
  tools: { rate_limit_per_hour: 0 },
  tenants: {
    acme: {
      agents: {
        coder: { context_files: { 'SOUL.md': 'Be brief.' } },
        author: { type: 'predefined', skill_evolve: true },
        fixed: { type: 'predefined' },
        resting: { enabled: false },
      },
    },
    other: {
      agents: { coder: {}, lead: {} },
      teams: { platform: { lead: 'lead', members: ['coder'] } },
    },
    embedding: { agents: { coder: {} } },
  },
};

let plane: Plane;
beforeAll(async () => {
  plane = await startPlane({
    config,
    services: [mediaWorkersService, secureCliExecService, supervisorService],
  });
}, 120_000);
afterAll(() => plane.stop());

const as = (user_id: string, agent = 'coder') => plane.as('acme', agent, { user_id });
const cli = (...words: string[]) => plane.cli(words, { key: plane.keys.acme!.admin_key });

function folderOf(name: string, files: Record<string, string | Uint8Array>) {
  const folder = path.join(plane.servers.folder, name);
  for (const [file, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), content);
  }
  return folder;
}

describe('/v1/files', () => {
  const urlOf = (file: string, query = 'agent_id=coder&user_id=files') =>
    `${plane.gateway.httpUrl}/v1/files/${file}?${query}`;
  const headers = (key = plane.keys.acme!.api_key) => ({ authorization: `Bearer ${key}` });
  const put = (url: string, body: any, more = {}) =>
    fetch(url, { method: 'PUT', body, headers: { ...headers(), ...more } });
  const get = (url: string, key?: string) => fetch(url, { headers: headers(key) });
  const codeOf = async (response: Promise<Response>) =>
    ((await (await response).json()) as any).error?.code;

  it('carries a large file there and back, whatever its content type says', async () => {
    const bytes = randomBytes(5 * 1024 * 1024);
    const digest = (data: Uint8Array) => createHash('sha256').update(data).digest('hex');
    const url = urlOf('in/caf%C3%A9%20100%25.bin');
    const saved = await put(url, bytes, { 'content-type': 'application/json' });
    expect(await saved.json()).toEqual({ path: 'in/café 100%.bin', size: bytes.length });
    const fetched = await get(url);
    expect(fetched.headers.get('content-disposition')).toBe('attachment');
    expect(digest(new Uint8Array(await fetched.arrayBuffer()))).toBe(digest(bytes));
    await put(urlOf('empty'), '');
    expect(await (await get(urlOf('empty'))).text()).toBe('');
  });

  it('keeps the old file when an upload breaks off', async () => {
    await put(urlOf('kept.txt'), 'old');
    const staged = () =>
      fs
        .readdirSync(plane.env.TOOLPLANE_WORKSPACE_ROOT, { recursive: true })
        .filter((file) => /\.staging\//.test(String(file)));
    const upload = http.request(urlOf('kept.txt'), { method: 'PUT', headers: headers() });
    upload.write('half of the new');
    await eventually(() => expect(staged()).toHaveLength(1));
    await once(upload.destroy(), 'error');
    await eventually(() => expect(staged()).toEqual([]));
    expect(await (await get(urlOf('kept.txt'))).text()).toBe('old');
  });

  it('reaches memory and context files in the database', async () => {
    await put(urlOf('memory/day.md'), Buffer.from('\uFEFFWe saw a heron.', 'utf16le'));
    const found = await as('files').call('memory_search', { query: 'herons' });
    expect(found.structured.results).toMatchObject([{ path: 'memory/day.md' }]);
    expect(await (await get(urlOf('SOUL.md'))).text()).toBe('Be brief.');
    expect(await codeOf(put(urlOf('SOUL.md', 'agent_id=fixed'), 'x'))).toBe('bad_request');
    expect(await codeOf(put(urlOf('MEMORY.md'), 'x'.repeat(5_000_000)))).toBe('too_large');
  });

  it('says why it refuses', async () => {
    await put(urlOf('mine.txt'), 'x');
    const codes = [
      get(urlOf('mine.txt'), 'wrong'),
      get(urlOf('mine.txt'), plane.keys.other!.api_key),
      get(urlOf('mine.txt', 'agent_id=coder&user_id=someone')),
      get(urlOf('mine.txt', 'agent_id=nobody')),
      get(urlOf('mine.txt', 'agent_id=resting')),
      get(urlOf('mine.txt', 'agent_id=coder&user=files')),
      put(urlOf('..%2Fescape.txt'), 'x'),
      put(urlOf('a%00b'), 'x'),
    ].map(codeOf);
    expect((await Promise.all(codes)).join(' ')).toBe(
      'unauthenticated not_found not_found unknown_agent denied bad_request bad_request bad_request',
    );
  });
});

it('loses no edit or append across two gateways', async () => {
  const second = await plane.start(gatewayService);
  const agent = as('racer');
  const numbers = Array.from({ length: 20 }, (_, index) => index);
  await agent.call('write_file', { path: 'a.txt', content: numbers.map((n) => `<${n}>`).join('') });
  const callAt = (url: string, tool: string, args: object) =>
    plane.http('POST', '/v1/tools/call', {
      url,
      key: plane.keys.acme!.api_key,
      body: { tool, args: { path: 'a.txt', ...args }, context: agent.context },
    });
  const urls = [plane.gateway.httpUrl, second.httpUrl];
  await Promise.all(
    numbers.flatMap((number) => [
      callAt(urls[number % 2]!, 'edit', { old_string: `<${number}>`, new_string: 'x' }),
      callAt(urls[1 - (number % 2)]!, 'write_file', { content: 'y', append: true }),
    ]),
  );
  await second.stop();
  expect((await agent.call('read_file', { path: 'a.txt' })).for_llm).toBe(
    'x'.repeat(20) + 'y'.repeat(20),
  );
});

it('saves [REDACTED] nowhere for a session that was shown it, on any gateway', async () => {
  const session = (session_key: string) =>
    plane.as('acme', 'coder', { user_id: 'copier', session_key });
  const [reader, runner, fresh] = [session('read'), session('ran'), session('fresh')];
  await fresh.call('write_file', { path: '.env', content: `PORT=1\nTOKEN=${token}\n` });
  await fresh.call('write_file', { path: 'other', content: 'here' });
  const content = (await reader.call('read_file', { path: '.env' })).for_llm;
  await runner.call('exec', { command: 'cat .env' });

  const second = await plane.start(gatewayService);
  const changes = [
    ['write_file', { path: 'copy.env', content }],
    ['write_file', { path: 'other', content, append: true }],
    ['write_file', { path: 'memory/env.md', content }],
    ['edit', { path: 'other', old_string: 'here', new_string: content }],
  ] as const;
  for (const { context } of [reader, runner]) {
    for (const [tool, args] of changes) {
      const request = { url: second.httpUrl, key: plane.keys.acme!.api_key };
      const reply = await plane.http('POST', '/v1/tools/call', {
        ...request,
        body: { tool, args, context },
      });
      expect(reply.body.for_llm).toMatch(/Nothing was written.*run cp with exec/);
    }
  }
  await second.stop();
  expect((await reader.call('exec', { command: 'ls; cat other' })).for_llm).toBe('other\nhere');
  expect((await fresh.call('write_file', changes[0][1])).error).toBeUndefined();
});

describe('[REDACTED]', () => {
  const refusal = /Nothing was written.*run cp with exec/;
  const copy = { path: 'copy', content: 'TOKEN=[REDACTED]' };

  it('is kept out of skills', async () => {
    const author = as('writer', 'author');
    const manage = async (args: object) => (await author.call('skill_manage', args)).for_llm;
    const content = '---\nname: deploy\ndescription: Deploys.\n---\nUse the key.';
    await manage({ action: 'create', content });
    await author.call('write_file', { path: '.env', content: token });
    await author.call('read_file', { path: '.env' });
    const patch = { action: 'patch', slug: 'deploy', find: 'the key' };
    expect(await manage({ ...patch, replace: copy.content })).toMatch(refusal);
    expect(await manage({ action: 'create', content, files: { a: copy.content } })).toMatch(
      refusal,
    );
    expect(await manage({ ...patch, replace: 'a key' })).toContain('deploy');
  });

  it.each(['parent', 'subagent'])('is saved by neither once the %s saw it', async (reader) => {
    const parent = plane.as('acme', 'coder', { user_id: reader, session_key: reader });
    await parent.call('write_file', { path: '.env', content: token });
    await parent.call('spawn', { task: 'Copy .env' });
    const claim = { key: plane.keys.acme!.api_key, body: { wait_ms: 20_000 } };
    const { run } = (await plane.http('POST', '/v1/runs/claim', claim)).body;
    const subagent = plane.as('acme', 'coder', run.context);
    await (reader === 'parent' ? parent : subagent).call('read_file', { path: '.env' });
    for (const one of [parent, subagent]) {
      expect((await one.call('write_file', copy)).for_llm).toMatch(refusal);
    }
  });
});

it("writes for one tenant while another's changes hold all the locks that they can", async () => {
  let release = () => {};
  const stalled = new Promise<void>((resolve) => (release = resolve));
  const locks = plane.gateway.get(FileLocks);
  const held = Array.from({ length: 50 }, (_, key) => locks.hold('acme', `${key}`, () => stalled));
  const write = { path: 'passed.txt', content: 'x' };
  const queued = as('queued').call('write_file', write);
  const passed = await plane.as('other', 'coder').call('write_file', write).finally(release);
  await Promise.all(held);
  expect([passed.error, (await queued).error]).toEqual([undefined, undefined]);
});

describe('a file that a command is writing to', () => {
  /** Starts a command that writes 1, and 2 once it is let go. */
  async function held(user: string, redirection: string, agent = as(user), file = 'x.log') {
    const command = `(echo 1; until [ -e go ]; do sleep 0.05; done; echo 2) ${redirection} ${file}`;
    const running = agent.call('exec', { command });
    const read = async () => (await agent.call('read_file', { path: file })).for_llm;
    await eventually(async () => expect(await read()).toBe('1\n'));
    const letGo = async () => {
      await agent.call('write_file', { path: 'go', content: '' });
      await running;
    };
    return { agent, read, letGo };
  }
  /** Long enough for a change that does not wait to be made. */
  const settle = () => pause(500);

  it('takes an append between those of the command', async () => {
    const { agent, read, letGo } = await held('appender', '>>');
    await agent.call('write_file', { path: 'x.log', content: 'mine\n', append: true });
    await letGo();
    expect(await read()).toBe('1\nmine\n2\n');
  });

  it.each([
    ['>>', 'edit', { old_string: '1', new_string: 'one' }, 'one\n2\n'],
    ['>', 'write_file', { content: 'mine\n', append: true }, '1\n2\nmine\n'],
    ['| tee', 'write_file', { content: 'mine\n' }, 'mine\n'],
  ])('with %s is changed by %s only afterwards', async (redirection, tool, args, expected) => {
    const { agent, read, letGo } = await held(`waiter ${redirection}`, redirection);
    const change = agent.call(tool, { path: 'x.log', ...args });
    await settle();
    expect(await read()).toBe('1\n');
    await letGo();
    expect([(await change).error, await read()]).toEqual([undefined, expected]);
  });

  it('is known under its other names', async () => {
    const { agent, letGo } = await held('linker', '>>');
    await agent.call('exec', { command: 'ln x.log twin' });
    const change = agent.call('edit', { path: 'twin', old_string: '1', new_string: 'one' });
    await settle();
    await letGo();
    await change;
    expect((await agent.call('read_file', { path: 'twin' })).for_llm).toBe('one\n2\n');
  });

  it('is not one whose replica has died', async () => {
    const { letGo, agent, read } = await held('bereaved', '>>');
    const volume = plane.env.TOOLPLANE_WORKSPACE_ROOT;
    const [mark] = fs
      .readdirSync(volume, { recursive: true })
      .filter((file) => /\.commands\//.test(String(file)));
    await letGo();
    const stale = path.join(volume, path.dirname(String(mark)), 'dead.command');
    fs.writeFileSync(stale, '');
    await agent.call('write_file', { path: 'x.log', content: 'mine' });
    expect([await read(), fs.existsSync(stale)]).toEqual(['mine', false]);
  });

  it("holds up a teammate's upload too", async () => {
    const lead = plane.as('other', 'lead');
    const { read, letGo } = await held('', '>>', lead, 'team/x.log');
    const upload = fetch(`${plane.gateway.httpUrl}/v1/files/team/x.log?agent_id=coder`, {
      method: 'PUT',
      body: 'uploaded',
      headers: { authorization: `Bearer ${plane.keys.other!.api_key}` },
    });
    await settle();
    expect(await read()).toBe('1\n');
    await letGo();
    expect([(await upload).status, await read()]).toEqual([200, 'uploaded']);
  });
});

it("gives context.get this user's files, scrubbed and cut to fit", async () => {
  const agent = as('prompt');
  await agent.call('write_file', { path: 'USER.md', content: `Their key is ${token}` });
  for (const content of ['é'.repeat(400_000), 'é'.repeat(400_000)]) {
    await agent.call('write_file', { path: 'MEMORY.md', content, append: true });
  }
  expect((await agent.ask('context.get')).files).toMatchObject([
    { name: 'SOUL.md', content: 'Be brief.', scope: 'agent', truncated: false },
    { name: 'USER.md', content: 'Their key is [REDACTED]', scope: 'user' },
    { name: 'MEMORY.md', truncated: true },
  ]);
  expect((await as('stranger').ask('context.get')).files).toHaveLength(1);
});

it("gives TEAM.md to a team's lead alone", async () => {
  const filesOf = async (agent: string) =>
    (await plane.as('other', agent).ask('context.get')).files;
  expect(await filesOf('lead')).toMatchObject([
    { name: 'TEAM.md', content: expect.stringContaining('coder') },
  ]);
  expect(await filesOf('coder')).toEqual([]);
});

it("lets a command run a skill's script, but not change it", async () => {
  const content = '---\nname: greet\ndescription: Greets\n---\nRun {baseDir}/hello.sh';
  const agent = as('sandboxed');
  await agent.call('write_file', { path: 'greet/SKILL.md', content });
  await agent.call('write_file', { path: 'greet/hello.sh', content: '#!/bin/sh\necho hello' });
  await agent.call('publish_skill', { path: 'greet' });
  const run = (command: string) => agent.call('exec', { command });
  for (const change of [
    'echo "echo changed" >> hello.sh',
    'mv hello.sh moved.sh',
    'touch new.sh',
  ]) {
    expect((await run(`cd .skills/greet && ${change}`)).for_llm).toMatch(/denied|read-only/i);
  }
  expect((await run('.skills/greet/hello.sh')).for_llm.trim()).toBe('hello');
});

it('embeds what was written earlier once a provider is set, and again for a new model', async () => {
  const asked: string[] = [];
  const provider = http.createServer((request, response) => {
    void json(request).then(({ model, input }: any) => {
      asked.push(...input.map((text: string) => `${model}: ${text}`));
      const data = input.map((text: string, index: number) => ({
        object: 'embedding',
        index,
        embedding: /puppy|canine/.test(text) ? [1, 0] : [0, 1],
      }));
      response.setHeader('content-type', 'application/json').end(JSON.stringify({ data }));
    });
  });
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  const configure = (embedding_model: string) =>
    plane.apply({
      network: { allow_private: ['127.0.0.1'] },
      providers: {
        openai: { base_url: `http://127.0.0.1:${(provider.address() as AddressInfo).port}` },
      },
      tenants: {
        embedding: {
          memory: { embedding_model },
          secrets: { 'providers.openai.api_key': 'made-up-key' },
        },
      },
    });
  const agent = plane.as('embedding', 'coder');
  const search = async () => (await agent.call('memory_search', { query: 'canine' })).structured;
  try {
    await agent.call('write_file', { path: 'MEMORY.md', content: 'A puppy.' });
    expect(await search()).toMatchObject({
      count: 0,
      note: expect.stringMatching(/no embedding provider/),
    });
    for (const model of ['first', 'second']) {
      await configure(model);
      await eventually(() => expect(asked).toContain(`${model}: A puppy.`));
      await eventually(async () =>
        expect(await search()).toMatchObject({ count: 1, mode: 'hybrid' }),
      );
    }
  } finally {
    provider.close().closeAllConnections();
  }
});

describe('the command line', () => {
  it('imports an Obsidian vault, and then only its changes', async () => {
    const folder = folderOf('vault', {
      'Home.md': '\uFEFF---\r\ntags: [start]\r\n---\r\nGo to [[Café]].',
      'places/Cafe\u0301.md': Buffer.from('Crème brûlée', 'latin1'),
      'Old.md': 'old',
      '.obsidian/hidden.md': 'x',
      'photo.png': 'x',
    });
    const first = await cli('vault', 'import', folder);
    expect(first).toMatchObject({ status: 0, stdout: expect.stringMatching(/^3 created/) });
    expect(first.stderr).toMatch(/\[#+\] 100% 3\/3/);

    const agent = as('vault');
    const [home] = (await agent.call('vault_search', { query: 'start' })).structured.results;
    const { links } = (await agent.call('vault_read', { doc_id: home.doc_id })).structured;
    expect((await agent.call('vault_read', { doc_id: links[0].doc_id })).for_llm).toBe(
      'Crème brûlée',
    );

    fs.rmSync(`${folder}/Old.md`);
    fs.appendFileSync(`${folder}/Home.md`, ' More.');
    fs.symlinkSync(import.meta.filename, `${folder}/outside.md`);
    const second = await cli('vault', 'import', folder, '--prune', '--json');
    expect(second.status).toBe(1);
    expect(JSON.parse(second.stdout)).toMatchObject({
      created: 0,
      updated: 1,
      unchanged: 1,
      removed: 1,
      failed: [{ path: 'outside.md', message: expect.stringMatching(/outside the folder/) }],
    });
  });

  it('imports a graph in any order, or names the bad line and imports nothing', async () => {
    const lines = [
      '{"source":"ada","target":"atlas","type":"leads","valid_from":"2025-01-01"}',
      '{"id":"ada","name":"Ada","type":"person"}',
      '{"id":"atlas","name":"Atlas","type":"project"}',
    ];
    const folder = folderOf('graph', {
      'good.jsonl': `${lines.join('\r\n')}\r\n`,
      'bad.jsonl': `${lines[1]}\n{"id":"x","valid_from":"soon"}`,
    });
    const explore = (user: string) => as(user).call('knowledge_graph_search', { entity_id: 'ada' });
    const bad = await cli('graph', 'import', `${folder}/bad.jsonl`);
    expect(bad).toMatchObject({ status: 1, stderr: expect.stringMatching(/line 2: .*valid_from/) });
    await cli('graph', 'import', `${folder}/good.jsonl`, '--agent', 'coder', '--user', 'graph');
    expect((await explore('graph')).structured.results).toMatchObject([{ id: 'atlas', depth: 1 }]);
    expect((await explore('stranger')).error.code).toBe('tool_failed');
  });

  it('imports skills byte for byte, grants them, and takes them back', async () => {
    const asset = randomBytes(1_500_000);
    const folder = folderOf('skills', {
      'pdf/SKILL.md': '---\nname: pdf\ndescription: Merges PDF files\n---\nSteps',
      'pdf/assets/font.bin': asset,
      'broken/SKILL.md': 'No front matter',
    });
    const imported = await cli('skills', 'import', folder, '--agent', 'coder');
    expect(imported).toMatchObject({ status: 1, stdout: 'pdf: created (version 1, for coder)\n' });
    expect(imported.stderr).toMatch(/broken: .*front matter/);
    const { body } = await plane.http('GET', '/v1/admin/tenants/acme/skills/pdf?version=1');
    expect(body.files[1].content_base64 === asset.toString('base64')).toBe(true);

    const { structured } = await as('skills').call('Skill', { name: 'pdf' });
    const read = () => as('skills').call('read_file', { path: structured.location });
    expect((await read()).for_llm).toMatch(/Steps$/);
    expect((await as('skills', 'fixed').call('use_skill', { name: 'pdf' })).is_error).toBe(true);
    expect((await cli('skills', 'remove', 'pdf')).status).toBe(0);
    expect((await read()).is_error).toBe(true);
  });
});

it('pages the vault, and refuses a scope that is not meant', async () => {
  const route = '/v1/admin/tenants/other/vault';
  const body = { documents: ['a.md', 'b.md', 'c.md'].map((path) => ({ path, content: 'x' })) };
  await plane.http('POST', route, { body });
  const page = (await plane.http('GET', `${route}?page_size=1&page_token=a.md`)).body;
  expect(page).toMatchObject({ items: [{ path: 'b.md' }], next_page_token: 'b.md' });
  for (const query of ['user_id=u1', 'agent_id=coder&user_id=', 'agent=coder']) {
    expect((await plane.http('POST', `${route}?${query}`, { body })).status).toBe(400);
  }
});
