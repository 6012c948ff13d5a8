import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';

import { unwrap } from '#contracts';

import { parseGraphRecord, scopeKey } from '../index.ts';
import { type KnowledgeHost, startKnowledge } from '../testing/knowledge-host.ts';

let host: KnowledgeHost;
beforeAll(async () => {
  host = await startKnowledge();
}, 60_000);
afterAll(() => host.stop());

const config = {
  agents: { coder: {}, lead: {}, outsider: {} },
  teams: { platform: { lead: 'lead', members: ['coder'] } },
};
type Tenant = ReturnType<KnowledgeHost['tenant']>;

const saveNotes = (tenant: Tenant, notes: Record<string, string>, owner = {}) =>
  host.knowledge.vault.save(
    tenant.snapshot,
    scopeKey(tenant.name, 'vault', owner),
    Object.entries(notes).map(([path, content]) => ({ path, content })),
  );

function saveGraph(tenant: Tenant, records: object[], owner = {}) {
  const parsed = records.map((record) => unwrap(parseGraphRecord(record)));
  const entities = parsed.flatMap((record) => ('entity' in record ? [record.entity] : []));
  const relations = parsed.flatMap((record) => ('relation' in record ? [record.relation] : []));
  const key = scopeKey(tenant.name, 'graph', owner);
  return host.knowledge.graph.save(tenant.snapshot, key, entities, relations);
}

const field = (found: any, name: string) => found.results.map((hit: any) => hit[name]);

describe('the vault', () => {
  it('ranks documents, memory and the graph together, by scope and type', async () => {
    const tenant = host.tenant(config);
    await saveNotes(tenant, { 'shared.md': 'About Atlas.' });
    await saveNotes(
      tenant,
      { 'team.md': '---\ntype: context\n---\nAtlas rota' },
      { team: 'platform' },
    );
    await saveNotes(tenant, { 'agent.md': 'Atlas tips' }, { agent_id: 'coder' });
    await saveNotes(tenant, { 'mine.md': 'My Atlas' }, { agent_id: 'coder', user_id: 'u1' });
    await saveGraph(tenant, [{ id: 'atlas', name: 'Atlas', type: 'project' }]);
    await tenant.as().write('MEMORY.md', 'Atlas ships in May.');
    const titles = async (agent: ReturnType<Tenant['as']>, args = {}) =>
      field(await agent.search('vault_search', { query: 'atlas', ...args }), 'title')
        .sort()
        .join();

    expect(await titles(tenant.as())).toBe('Atlas,MEMORY.md,agent,mine,shared,team');
    expect(await titles(tenant.as('coder', 'u2'))).toBe('Atlas,agent,shared,team');
    expect(await titles(tenant.as('outsider'))).toBe('Atlas,shared');
    expect(await titles(host.tenant(config).as())).toBe('');
    expect(await titles(tenant.as(), { scope: 'team' })).toBe('team');
    expect(await titles(tenant.as(), { types: 'kg, context' })).toBe('Atlas,team');
    expect(await tenant.as().text('vault_search', { query: 'a', types: 'x' })).toMatch(
      /"x" is not/,
    );
  });

  it('reads a note with the links that its reader may follow', async () => {
    const tenant = host.tenant(config);
    const [home] = await saveNotes(tenant, {
      'Home.md': 'See [[plan#Goals|the plan]], [[Big Apple]], [[Private]] and `[[code]]`.',
      'work/Plan.md': 'Goals',
      'cities/NYC.md': '---\naliases: [Big Apple]\n---\n',
    });
    const [secret] = await saveNotes(tenant, { 'Private.md': 'x' }, { agent_id: 'lead' });
    const { links } = await tenant.as().search('vault_read', { doc_id: home!.doc_id });
    expect(links.map((link: any) => link.path)).toEqual([
      'work/Plan.md',
      'cities/NYC.md',
      undefined,
    ]);
    expect(await tenant.as().text('vault_read', { doc_id: links[0].doc_id })).toBe('Goals');
    expect(await tenant.as().text('vault_read', { doc_id: secret!.doc_id })).toMatch(/No document/);
  });

  it('cuts neither a character nor a secret in two', async () => {
    const tenant = host.tenant(config);
    const [note] = await saveNotes(tenant, { 'a.md': `é ghp_${'a1B2c3D4e'.repeat(4)} and more` });
    const read = (max_bytes: number) =>
      tenant.as().text('vault_read', { doc_id: note!.doc_id, max_bytes });
    expect(await read(1)).toMatch(/^\[Cut/);
    expect(await read(14)).toMatch(/^é \[REDACTED\] \n/);
    expect(await read(14)).toContain('offset=13');
    expect(await tenant.as().text('vault_read', { doc_id: note!.doc_id, offset: 13 })).toBe(
      'and more',
    );
  });

  it('keeps ids, skips what is unchanged, and forgets what is removed', async () => {
    const tenant = host.tenant(config);
    const first = await saveNotes(tenant, { 'a.md': 'apple', 'b.md': 'berry' });
    const second = await saveNotes(tenant, { 'a.md': 'apple', 'b.md': '---\n[\n---\ncherry' });
    expect(second).toEqual([
      { ...first[0], outcome: 'unchanged' },
      { ...first[1], outcome: 'updated', warning: expect.stringMatching(/front matter/) },
    ]);
    const search = async () =>
      field(
        await tenant.as().search('vault_search', { query: 'apple cherry', maxResults: 1 }),
        'path',
      );
    expect(await search()).toEqual(['a.md']);
    await host.knowledge.vault.remove(tenant.snapshot, scopeKey(tenant.name, 'vault'), ['a.md']);
    expect(await search()).toEqual(['b.md']);
  });
});

describe('the graph', () => {
  const ring = ['a', 'b', 'c', 'd', 'e', 'f', 'g'];
  const records = [
    ...ring.map((id) => ({ id, name: `Node ${id}`, type: id === 'c' ? 'Person' : 'project' })),
    ...ring.map((id, index) => ({ source: id, target: ring[(index + 1) % 7], type: 'next' })),
    { source: 'a', target: 'a', type: 'self' },
  ];
  const explore = (tenant: Tenant, args: object) =>
    tenant.as().search('knowledge_graph_search', { ...args });

  it('walks a cycle once, nearest first, within the limits of the settings', async () => {
    const tenant = host.tenant(config);
    await saveGraph(tenant, records);
    const all = await explore(tenant, { entity_id: 'a', max_depth: 99 });
    expect(field(all, 'id').sort()).toEqual(ring.slice(1));
    expect(field(all, 'depth')).toEqual([1, 1, 2, 2, 3, 3]);
    expect(field(await explore(tenant, { entity_id: 'a', entity_type: 'person' }), 'id')).toEqual([
      'c',
    ]);
    tenant.configure({ ...config, settings: { knowledge_graph_search: { max_depth: 1 } } });
    expect(field(await explore(tenant, { entity_id: 'a', max_depth: 5 }), 'id')).toEqual([
      'b',
      'g',
    ]);
    tenant.configure({ ...config, settings: { knowledge_graph_search: { max_results: 3 } } });
    expect(await explore(tenant, { entity_id: 'a' })).toMatchObject({
      count: 3,
      note: expect.any(String),
    });
    expect(field(await explore(tenant, { query: '*' }), 'id')).toEqual(['a', 'b', 'c']);
  });

  it('shows the graph as it was', async () => {
    const tenant = host.tenant(config);
    await saveGraph(tenant, [
      { type: 'entity', name: 'Ada', entityType: 'person', observations: ['Writes compilers'] },
      { id: 'old', name: 'Old Corp', valid_until: '2024-06-01' },
      { id: 'new', name: 'New Corp' },
      { from: 'Ada', to: 'old', relationType: 'works_at' },
      { source: 'Ada', target: 'new', type: 'works_at', valid_from: '2024-06-01' },
    ]);
    const employers = async (as_of?: string) =>
      (await explore(tenant, { query: 'compiler', as_of })).results[0].relations.map(
        (one: any) => one.with,
      );
    expect([await employers('2024-05-31T23:59:59Z'), await employers()]).toEqual([
      ['Old Corp'],
      ['New Corp'],
    ]);
    expect(field(await explore(tenant, { query: 'corp' }), 'id')).toEqual(['new']);
    await expect(explore(tenant, { query: 'x', as_of: '2024-02-30' })).rejects.toThrow(/ISO date/);
  });

  it('refuses a relation to nothing, and stores none of its batch', async () => {
    const tenant = host.tenant(config);
    const saving = saveGraph(tenant, [
      { id: 'a' },
      { source: 'a', target: 'ghost', type: 'knows' },
    ]);
    await expect(saving).rejects.toThrow(/"ghost", but no entity/);
    expect((await explore(tenant, { query: '*' })).count).toBe(0);
  });
});

it("erases all of one user's knowledge and nobody else's", async () => {
  const tenant = host.tenant(config);
  const skill = (name: string) => `---\nname: ${name}\ndescription: heron\n---\n`;
  for (const user_id of ['u1', 'u2']) {
    const agent = tenant.as('coder', user_id);
    await agent.write('MEMORY.md', 'heron');
    await agent.write('USER.md', 'heron');
    await agent.call('skill_manage', {
      action: 'create',
      content: skill(user_id),
      visibility: 'public',
    });
    await host.knowledge.memory.addEpisode(agent.reader, {
      summary: 'heron',
      sessionKey: '',
      at: new Date(),
    });
    await saveNotes(tenant, { 'a.md': 'heron' }, agent.reader.context);
    await saveGraph(tenant, [{ id: 'heron' }], agent.reader.context);
  }
  await saveNotes(tenant, { 'shared.md': 'heron' });
  const count = async (userId: string) =>
    (await tenant.as('coder', userId, 1).search('vault_search', { query: 'heron' })).count;
  await tenant.as('coder', 'u2').call('use_skill', { name: 'u1' });
  expect(await count('u1')).toBe(5);

  await host.knowledge.eraseUser(tenant.name, 'u1');
  await host.knowledge.eraseUser(tenant.name, '');
  expect([await count('u1'), await count('u2')]).toEqual([1, 5]);
  expect(await tenant.as().read('USER.md')).toMatch(/No file/);
  expect(await tenant.as('coder', 'u2').read('USER.md')).toBe('heron');
  expect(await tenant.as('coder', 'u2').text('list_files', { path: '.skills' })).toBe('[DIR]  u2/');
});
