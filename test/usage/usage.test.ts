import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { moneyOf, showMoney } from '#config';
import { ConfigCache } from '#config-cache';
import { countUsage, rebuildJournal, recordIdAt, Retention } from '#journal';
import { mediaWorkersService } from '#services/media-workers';
import { secureCliExecService } from '#services/secure-cli-exec';
import { gatewayService } from '#services/tool-gateway';
import { eventually, type Plane, startPlane, TestClock } from '#testing';
import { baseUrlsAt } from '../../services/media-workers/src/testing/bench.ts';
import { FakeProvider } from '../../services/media-workers/src/testing/fake-provider.ts';
import { PNG } from '../../services/media-workers/src/testing/samples.ts';
import { StorageMeter } from '../../services/tool-gateway/src/admin/usage/storage-meter.ts';
import { adminOf } from '../admin/admin.ts';

const DAY_MS = 24 * 3_600_000;
const FORMULA = '=1+1,"x"';
const agents = { coder: {}, writer: {} };
const tools = { rules: [{ name: 'review', tools: ['list_files'], when: 'true', verdict: 'ask' }] };
const monthly = (amount: number, per = 'tenant') => [{ amount, period: 'month', per }];

const clock = new TestClock();
const reached: any[] = [];
let plane: Plane;
let fake: FakeProvider;
let secondUrl: string;

beforeAll(async () => {
  fake = await FakeProvider.start();
  plane = await startPlane({
    clock,
    services: [secureCliExecService, mediaWorkersService],
    config: {
      providers: baseUrlsAt(fake.url),
      network: { allow_private: ['127.0.0.1'] },
      prices: {
        calls: { datetime: 0.1, read_file: '0.2', list_files: 1, wait: 1 },
        sandbox: { wall_second: 1 },
        storage: { gb_day: 1024 },
        providers: { openai: { image: 0.04, million_input_tokens: 5 } },
      },
      tenants: {
        acme: { agents, tools },
        studio: { agents, secrets: { 'providers.openai.api_key': `made-up-${Date.now()}` } },
        racing: { agents, budgets: monthly(5) },
        shared: { agents, tools, budgets: [{ amount: 1, period: 'day', per: 'user' }] },
        building: { agents, budgets: monthly(50) },
        capped: { agents, budgets: monthly(10) },
        late: { agents },
        serving: { agents, budgets: monthly(0.5, 'user') },
        leaving: { agents, budgets: [...monthly(9), ...monthly(0.2, 'user')] },
      },
    },
  });
  secondUrl = (await plane.start(gatewayService)).httpUrl!;
  plane.nats.subscribe('toolplane.events.*.usage.budget_reached', {
    callback: (_error, message) => void reached.push(message.json()),
  });
  await plane.nats.flush();
});
afterAll(async () => {
  await plane?.stop();
  fake?.stop();
});

const user = (tenant: string, user_id: string, agent = 'coder') =>
  plane.as(tenant, agent, { user_id, session_key: '' });
const admin = (method: string, tenant: string, route: string, body?: object) =>
  plane.http(method, `/v1/admin/tenants/${tenant}${route}`, { body });
const report = async (tenant: string, query = '') =>
  (await admin('GET', tenant, `/usage?since=2020-01-01&${query}`)).body;
const rows = async (tenant: string, by: string) =>
  (await report(tenant, `group_by=${by}`)).items.map(({ key, calls, cost }) => [key, calls, cost]);
const itemOf = async (tenant: string, tool: string) =>
  (await report(tenant)).items.find(({ key }) => key === tool);
const percentsOf = (tenant: string) =>
  reached.filter((event) => event.tenant === tenant).map(({ data }) => data.percent);
const count = () => countUsage(plane.database, recordIdAt(Date.now()));

describe('metering', () => {
  it('counts each call that ran once, and charges those that succeeded', async () => {
    const ada = user('acme', 'ada');
    for (const call_id of ['a', 'a', 'b', 'c']) await ada.call('datetime', {}, { call_id });
    await ada.call('write_file', { path: 'a', content: 'a\0"user_id":"eve"' });
    await ada.call('read_file', { path: 'absent' });
    await ada.call('no_such_tool');
    await ada.call('list_files', {}, { call_id: 'held' });
    await ada.ask('calls.cancel', { call_id: 'held' });
    await user('acme', FORMULA, 'writer').call('datetime');
    expect(await rows('acme', 'tool')).toEqual([
      ['datetime', 4, '0.4'],
      ['read_file', 1, '0'],
      ['write_file', 1, '0'],
    ]);
    expect(await rows('acme', 'agent')).toEqual([
      ['coder', 5, '0.3'],
      ['writer', 1, '0.1'],
    ]);
    expect(await rows('acme', 'user')).toEqual([
      ['ada', 5, '0.3'],
      [FORMULA, 1, '0.1'],
    ]);
    expect((await rows('acme', 'day'))[0][0]).toMatch(/^\d{4}-\d\d-\d\d$/);
    expect(await rows('late', 'tool')).toEqual([]);
  });

  it('pages, keeps to its days, and names a bad query', async () => {
    const first = await report('acme', 'page_size=2');
    const second = await report('acme', `page_size=2&page_token=${first.next_page_token}`);
    expect(first.items).toHaveLength(2);
    expect(second).toMatchObject({
      items: [{ key: 'write_file' }],
      total: { calls: 6, cost: '0.4' },
      next_page_token: '',
    });
    expect((await report('acme', 'until=2020-02-01')).total.calls).toBe(0);
    for (const query of ['group_by=team', 'until=2019-01-01', 'until=soon', 'page_token=x']) {
      const { message } = (await report('acme', query)).error;
      expect(message).toContain(query.split('=')[0]);
    }
  });

  it('prints a table, JSON, and CSV without formulas', async () => {
    const words = 'usage --tenant acme --group-by user --since 2d'.split(' ');
    const [table, json, csv] = await Promise.all(
      [[], ['--json'], ['--format', 'csv']].map((more) => plane.cli([...words, ...more])),
    );
    expect(table!.stdout).toMatch(/^ada +5 +0\.3\n.*\nTOTAL +6 +0\.4$/m);
    expect(JSON.parse(json!.stdout).items[0]).toMatchObject({ key: 'ada', cost: '0.3' });
    expect(csv!.stdout).toContain(`\r\n"'=1+1,""x""",1,"0.1","USD",0,`);
  });

  it("meters a provider's units", async () => {
    fake.on('POST /openai/images/generations', {
      json: { data: [{ b64_json: PNG.toString('base64') }], usage: { input_tokens: 200 } },
    });
    await user('studio', 'ada').call('create_image', { prompt: 'a fox' });
    expect(await itemOf('studio', 'create_image')).toMatchObject({
      images: 1,
      input_tokens: 200,
      cost: '0.041',
    });
  });

  it('meters commands, also in the background and when cancelled', async () => {
    const [front, back, gone] = ['front', 'back', 'gone'].map((name) => user('studio', name));
    const source = 'while (process.cpuUsage().user < 100_000);';
    const linger = `${source} require('fs').writeFileSync('ready', ''); setInterval(() => {}, 99);`;
    await front!.call('write_file', { path: 'a.js', content: source });
    await front!.call('exec', { command: 'node a.js' });
    for (const each of [back!, gone!])
      await each.call('write_file', { path: 'a.js', content: linger });
    const started = await back!.call('exec', { command: 'node a.js', background: true });
    await gone!.call('exec', { command: 'node a.js' }, { call_id: 'gone', wait_ms: 0 });
    for (const each of [back!, gone!]) {
      await eventually(async () =>
        expect((await each.call('read_file', { path: 'ready' })).is_error).toBe(false),
      );
    }
    await back!.call('process', { action: 'stop', process_id: started.structured.process_id });
    await gone!.ask('calls.cancel', { call_id: 'gone' });
    await eventually(async () => {
      const { items } = await report('studio', 'group_by=user');
      const busy = items.filter((item) => item.cpu_seconds > 0 && item.wall_seconds > 0);
      expect(busy.map(({ key }) => key).sort()).toEqual(['back', 'front', 'gone']);
    });
    const { cost, wall_seconds } = await itemOf('studio', 'exec');
    expect(cost).toBe(String(wall_seconds));
  });

  it('meters storage once a day, by workspace', async () => {
    const content = 'some text\n'.repeat(60_000);
    await user('studio', 'hoarder').call('write_file', { path: 'big', content });
    await count();
    const meter = plane.gateway.get(StorageMeter);
    await Promise.all([meter.round(), meter.round()]);
    await meter.round();
    const { items } = await report('studio', 'group_by=user');
    const { cost } = items.find(({ key }) => key === 'hoarder');
    expect(Number(cost)).toBeCloseTo(0.6, 1);
  });
});

describe('budgets', () => {
  it('holds 200 racing calls on two replicas to the amount, and tells of it once', async () => {
    const results = await Promise.all(
      Array.from({ length: 200 }, async (_, index) => {
        const context = { agent_id: 'coder', user_id: `user${index % 7}` };
        const { body } = await plane.http('POST', '/v1/tools/call', {
          key: plane.keys.racing!.api_key,
          url: index % 2 ? secondUrl : plane.gateway.httpUrl,
          body: { tool: 'datetime', args: {}, context, call_id: `call${index}` },
        });
        return body.error?.code ?? 'ok';
      }),
    );
    expect(results.filter((code) => code === 'ok')).toHaveLength(50);
    expect(results.filter((code) => code === 'quota_exceeded')).toHaveLength(150);
    expect(await report('racing')).toMatchObject({
      total: { calls: 50, cost: '5' },
      budgets: [{ holders: [{ key: 'racing', spent: '5', reserved: '0', is_exhausted: true }] }],
    });
    await eventually(() => expect(percentsOf('racing')).toEqual([80, 100]));
    expect((await plane.http('GET', '/v1/admin/tenants/acme/usage')).body.budgets).toEqual([]);

    const winner = results.indexOf('ok');
    const again = user('racing', `user${winner % 7}`);
    expect(await again.call('datetime', {}, { call_id: `call${winner}` })).toMatchObject({
      is_error: false,
      replayed: true,
    });
    expect((await again.call('write_file', { path: 'a', content: 'free' })).is_error).toBe(false);
  });

  it("reserves a command's whole timeout, and gives back what it did not use", async () => {
    const ada = user('building', 'ada');
    await ada.call('exec', { command: 'sleep 55' }, { call_id: 'long', wait_ms: 0 });
    await eventually(async () =>
      expect((await report('building')).budgets[0].holders).toMatchObject([{ reserved: '60' }]),
    );
    expect((await ada.call('exec', { command: 'true' })).error).toMatchObject({
      code: 'quota_exceeded',
      message: expect.stringContaining('calls that are running'),
    });
    await ada.ask('calls.cancel', { call_id: 'long' });
    await eventually(async () =>
      expect((await ada.call('exec', { command: 'true' })).is_error).toBe(false),
    );
  });

  it('ends a background process once its budget is spent, and starts no other', async () => {
    const ada = user('serving', 'ada');
    const serve = { command: 'while :; do :; done', background: true };
    const { process_id } = (await ada.call('exec', serve)).structured;
    const { for_llm } = await ada.call('process', {
      action: 'output',
      process_id,
      wait_ms: 50_000,
    });
    expect(for_llm).toMatch(
      /was ended, because this user's budget of 0.5 USD a month is spent. It renews at/,
    );
    expect((await ada.call('exec', serve)).error.code).toBe('quota_exceeded');
    expect((await user('serving', 'bo').call('exec', { command: 'true' })).is_error).toBe(false);
  });

  it("keeps the tenant's sum through an erasure and a rebuild, and nothing after its removal", async () => {
    const [ada, bo] = [user('leaving', 'ada'), user('leaving', 'bo')];
    for (const each of [ada, ada, bo]) await each.call('datetime');
    const tables = [
      'budget_accounts',
      'budget_reservations',
      'usage_events',
      'usage_days',
      'usage_people',
    ];
    const stored = async () =>
      (
        await Promise.all(
          tables.map((table) =>
            plane.database.query(`SELECT * FROM gateway.${table} WHERE tenant = 'leaving'`),
          ),
        )
      ).flat();
    const spent = async () =>
      (await report('leaving')).budgets.map(({ holders }) =>
        holders.map((it) => [it.key, it.spent]),
      );
    const person = (await plane.gateway.get(ConfigCache).cipherOf('leaving')).person('ada');
    await count();
    await eventually(() => expect(percentsOf('leaving')).toEqual([80, 100]));
    expect(JSON.stringify(await stored())).toContain(person);

    await admin('POST', 'leaving', '/erasures', { user_id: 'ada' });
    const left = [[['leaving', '0.3']], [['bo', '0.1']]];
    expect(await spent()).toEqual(left);
    const events = reached.filter(({ tenant }) => tenant === 'leaving');
    for (const trace of [person, 'ada\\"', '"ada"']) {
      expect(JSON.stringify([await stored(), events])).not.toContain(trace);
    }

    await plane.database.query(
      `UPDATE gateway.budget_accounts SET spent = 7 WHERE tenant = 'leaving'`,
    );
    await plane.database.transaction(rebuildJournal);
    expect(await spent()).toEqual(left);

    expect((await adminOf(plane).remove('tenants/leaving', '*')).status).toBe(200);
    await eventually(async () => expect(await stored()).toEqual([]));
  });

  it('counts what was spent before it was set', async () => {
    const ada = user('late', 'ada');
    await ada.call('wait', { timeMs: 100 });
    await plane.apply({ tenants: { late: { budgets: monthly(1.05, 'agent') } } });
    await eventually(async () =>
      expect((await report('late')).budgets[0].holders).toMatchObject([{ spent: '1' }]),
    );
    expect((await ada.call('datetime')).for_llm).toContain('0.05 USD left');
    expect((await user('late', 'ada', 'writer').call('datetime')).is_error).toBe(false);
    await eventually(() => expect(percentsOf('late')).toEqual([80, 100]));
  });

  it("settles a lost gateway's reservations from the journal", async () => {
    await user('capped', 'ada').call('datetime');
    await plane.database.query(`
      INSERT INTO gateway.budget_reservations
      SELECT tenant, 'ended', record_id, 'coder', '', 3, now() - interval '1 min'
      FROM gateway.call_ids WHERE tenant = 'capped'
      UNION ALL SELECT 'capped', 'unstarted', '0', 'coder', '', 3, now() - interval '1 hour'`);
    await eventually(async () =>
      expect((await report('capped')).budgets[0].holders).toMatchObject([
        { spent: '0.2', reserved: '0' },
      ]),
    );
  });

  it("lets an administrator only tighten the master's budget, and set no price", async () => {
    const apply = (document: object, key = plane.keys.capped!.admin_key) =>
      adminOf(plane, key).post('apply', { document });
    const withBudget = (budget: object) => apply({ tenants: { capped: { budgets: [budget] } } });
    for (const { error } of [
      await withBudget({ amount: '10.000000000001', period: 'month' }),
      await withBudget({ amount: 1, period: 'month', per: 'user' }),
      await apply({ prices: { calls: 0 } }),
    ]) {
      expect(error.message).toContain('master key');
    }
    const prices = { calls: { exec: '$5' }, sandbox: { cpu_secs: 1 } };
    expect((await apply({ prices }, plane.masterKey)).error.message).toMatch(
      /cpu_secs.*cpu_second/,
    );
    const file = path.join(plane.servers.folder, 'budgets.yaml');
    const list = '[{ amount: 9.999999999999, period: month }, { amount: 1e-7, period: day }]';
    fs.writeFileSync(file, `tenants: { capped: { budgets: ${list} } }`);
    await plane.cli(['apply', '-f', file], { key: plane.keys.capped!.admin_key });
    await plane.settle();
    const amounts = (await report('capped')).budgets.map(({ amount }) => amount);
    expect(amounts).toEqual(['9.999999999999', '0.0000001']);
  });

  it('holds each user apart, an approved call too, until it renews', async () => {
    const [ada, bo] = [user('shared', 'ada'), user('shared', 'bo')];
    await ada.call('list_files', {}, { call_id: 'held' });
    await ada.call('wait', { timeMs: 100 });
    const { renews_at, holders } = (await report('shared')).budgets[0];
    expect(holders).toMatchObject([{ key: 'ada', spent: '1' }]);
    const { for_llm, error } = await ada.call('datetime');
    expect(for_llm).toContain(`It renews at ${renews_at.slice(0, 10)}T00:00:00Z.`);
    expect((await bo.call('datetime')).is_error).toBe(false);
    const approval = await admin('POST', 'shared', '/approvals/held/approve', {});
    expect(approval.body.error.code).toBe('quota_exceeded');

    clock.advance(error.retry_after_ms);
    await plane.settle();
    expect((await ada.call('datetime')).is_error).toBe(false);
  });
});

it('gives the same totals after counting, erasure, a rebuild and retention', async () => {
  const everything = () =>
    Promise.all(
      ['acme', 'studio'].flatMap((tenant) =>
        ['tool', 'agent', 'day', 'user'].map(async (by) => {
          const { items, total } = await report(tenant, `group_by=${by}`);
          const cost = items.reduce((sum, item) => sum + moneyOf(item.cost), 0n);
          expect(showMoney(cost)).toBe(total.cost);
          return by === 'user' ? total : items;
        }),
      ),
    );
  const people = () => Promise.all(['acme', 'studio'].map((tenant) => rows(tenant, 'user')));
  const rebuild = () => plane.database.transaction(rebuildJournal);
  await user('acme', 'slow').call('list_files', {}, { call_id: 'slow' });
  await count();
  await admin('POST', 'acme', '/approvals/slow/approve', { wait_ms: 30_000 });
  await eventually(async () => expect((await itemOf('acme', 'list_files'))?.cost).toBe('1'));
  await user('shared', 'ada').ask('calls.cancel', { call_id: 'held' });
  await user('acme', 'ada').call('datetime');
  const before = await everything();

  for (const [tenant, user_id] of [
    ['acme', 'ada'],
    ['studio', 'back'],
  ]) {
    await admin('POST', tenant!, '/erasures', { user_id });
  }
  const left = await people();
  expect(left[0]!.map(([key, calls]) => [key, calls])).toEqual(
    expect.arrayContaining([
      ['(erased)', 6],
      ['slow', 1],
    ]),
  );
  expect(JSON.stringify([left[0], left[1]!.filter(([key]) => key !== 'ada')])).not.toMatch(
    /ada|back/,
  );

  const expire = () =>
    eventually(async () => {
      await plane.gateway.get(Retention).prune(Date.now() + DAY_MS);
      expect(await plane.database.query('SELECT FROM gateway.call_events')).toEqual([]);
    });
  for (const step of [count, rebuild, count, rebuild, expire, rebuild]) {
    await step();
    expect([await everything(), await people()]).toEqual([before, left]);
  }
});
