import { describe, expect, it } from '@jest/globals';
import { Supervisor } from '#contracts';
import { Database, EventStore } from '#event-store';
import { eventually } from '#testing';
import { failure, loopsOf, times, useStage } from './stage.ts';

const stage = useStage();
const LEASE_MS = 30_000;

describe('leases', () => {
  it('give a run to exactly one of many claims, and wake one that waits', async () => {
    const { main, peek, claim } = await stage.tenant();
    await main.call('spawn', { task: 'first' });
    expect((await times(20, () => peek())).filter(Boolean)).toHaveLength(1);
    const waiting = claim();
    await main.call('spawn', { task: 'second', model: 'small' });
    expect(await waiting).toMatchObject({
      kind: 'subagent',
      message: 'second',
      model: 'small',
      max_iterations: 20,
      attempt: 1,
    });
  });

  it('fence off a late worker, and tell the parent when the retries are spent', async () => {
    const { main, claim, renew, finish, within } = await stage.tenant({
      subagents: { max_retries: 1 },
    });
    await main.call('spawn', { task: 'work' });
    const late = await claim();
    stage.clock.advance(LEASE_MS);
    const second = await claim();
    expect(second).toMatchObject({ run_id: late.run_id, attempt: 2 });
    expect(await renew(late)).toEqual(failure('conflict'));
    expect(await finish(late)).toEqual(failure('conflict'));
    expect(await finish({ ...second, lease: '2.forged' })).toEqual(failure('conflict'));
    expect((await within(second).call('datetime')).is_error).toBe(false);
    await eventually(async () =>
      expect(await within(late).call('datetime')).toMatchObject(
        failure('denied', 'another worker'),
      ),
    );
    stage.clock.advance(LEASE_MS);
    expect(await claim()).toMatchObject({
      kind: 'result',
      message: expect.stringMatching(/failed.*lease expired/s),
    });
  });

  it('cost no retry when a claim that waited does nothing, as if its caller had gone', async () => {
    const { main, claim, peek, renew, within } = await stage.tenant({
      subagents: { max_retries: 0 },
    });
    const waiting = times(2, () => claim());
    await peek({ wait_ms: 1_000 });
    for (const task of ['one', 'two']) await main.call('spawn', { task });
    const [unheard, begun] = await waiting;
    expect((await within(begun).call('datetime')).is_error).toBe(false);
    stage.clock.advance(LEASE_MS);
    const next = await times(2, () => claim());
    expect(next).toContainEqual(expect.objectContaining({ run_id: unheard.run_id, attempt: 2 }));
    expect(next.find(({ kind }) => kind === 'result').message).toContain(begun.run_id);
    expect(await renew(unheard)).toEqual(failure('conflict'));
  });

  it('last for as long as they are renewed', async () => {
    const { main, claim, renew, finish } = await stage.tenant();
    await main.call('spawn', { task: 'work' });
    const run = await claim();
    for (let round = 0; round < 4; round += 1) {
      stage.clock.advance(LEASE_MS / 3);
      expect((await renew(run)).lease_ms).toBeGreaterThan((LEASE_MS * 2) / 3);
    }
    expect(await finish(run)).toEqual({ state: 'completed' });
  });
});

describe('a session', () => {
  it('has one turn at a time', async () => {
    const { main, as, finish } = await stage.tenant();
    const replies = await times(10, () => main.ask('runs.begin'));
    expect(replies.filter(({ error }) => error?.code === 'conflict')).toHaveLength(9);
    expect(await as('main', { session_key: 'other' }).ask('runs.begin')).toHaveProperty('run');
    await finish(replies.find(({ run }) => run).run);
    expect(await main.ask('runs.begin')).toHaveProperty('run');
  });

  it('gets a result once, after its turn, however often the worker reports it', async () => {
    const { main, claim, peek, finish, within } = await stage.tenant();
    const { run: turn } = await main.ask('runs.begin');
    await within(turn).call('spawn', { task: 'count', label: 'counter' });
    const child = await claim();
    expect(await times(5, () => finish(child, { result: 'forty-two' }))).toEqual(
      Array(5).fill({ state: 'completed' }),
    );
    expect(await peek()).toBeUndefined();
    await finish(turn);
    const result = await claim();
    expect(result).toMatchObject({
      kind: 'result',
      context: main.context,
      message: expect.stringMatching(/counter.*forty-two/s),
    });
    await finish(result);
    expect(await peek()).toBeUndefined();
  });
});

describe("a run's calls", () => {
  it('are known by run_id or by session, and cannot change who they are', async () => {
    const { main, as, claim, within } = await stage.tenant();
    await main.call('spawn', { task: 'work' });
    const run = await claim();
    for (const disguise of [{}, { run_id: '' }, { session_key: 'main:main' }]) {
      expect(await within(run, disguise).call('session_status')).toMatchObject(failure('denied'));
      expect((await within(run, disguise).call('datetime')).is_error).toBe(false);
    }
    for (const other of [{ user_id: 'u2' }, { agent_id: 'helper' }]) {
      expect(await within(run, other).call('datetime')).toMatchObject(failure('denied', 'another'));
    }
    for (const unknown of [{ run_id: 'made-up' }, { session_key: 'toolplane-run:made-up' }]) {
      expect(await as('main', unknown).call('datetime')).toMatchObject(failure('not_found'));
    }
    expect(await within(run, { run_id: '' }).ask('runs.begin')).toEqual(failure('bad_request'));
  });

  it('are refused once it has finished, though a known call is still answered', async () => {
    const { main, finish, within } = await stage.tenant();
    const { run } = await main.ask('runs.begin');
    await within(run).call('datetime', {}, { call_id: 'early' });
    await finish(run);
    expect(await within(run).call('datetime')).toMatchObject(failure('denied', 'ended'));
    expect(await within(run).call('datetime', {}, { call_id: 'early' })).toMatchObject({
      replayed: true,
      is_error: false,
    });
  });

  it.each(['run_id', 'session_key'])('end when an ancestor is cancelled by %s', async (field) => {
    const { main, ask, claim, peek, renew, finish, within } = await stage.tenant({
      subagents: { max_spawn_depth: 2 },
    });
    const { run: turn } = await main.ask('runs.begin');
    await main.call('spawn', { task: 'child' });
    const child = await claim();
    await within(child).call('spawn', { task: 'grandchild' });
    const grandchild = await claim();
    await within(grandchild).call('wait', { timeMs: 200_000 }, { call_id: 'long', wait_ms: 0 });
    const { run_ids } = await ask('runs.cancel', { [field]: turn.context[field] });
    expect(run_ids).toEqual([turn.run_id, child.run_id, grandchild.run_id]);
    expect(await ask('calls.get', { call_id: 'long', wait_ms: 30_000 })).toMatchObject(
      failure('cancelled'),
    );
    expect(await within(child).call('datetime')).toMatchObject(failure('cancelled'));
    expect(await renew(child)).toMatchObject({ cancelled: true });
    expect(await finish(child)).toEqual({ state: 'cancelled' });
    expect(await peek()).toBeUndefined();
  });
});

describe('access', () => {
  it("keeps a limited key, and another tenant, from an agent's runs and deliveries", async () => {
    const { tenant, main, admin, claim, deliveries } = await stage.tenant();
    const { body } = await admin('POST', '/keys', { name: 'limited', agent_ids: ['helper'] });
    const limited = loopsOf(stage.plane, tenant, body.key);
    const strangers = [limited, await stage.tenant()];
    await main.call('spawn', { task: 'private' });
    await main.call('message', { message: 'private' });
    for (const stranger of strangers) expect(await stranger.peek()).toBeUndefined();
    const run = await claim();
    for (const stranger of strangers) {
      expect(await stranger.finish(run)).toEqual(failure('not_found'));
      expect(await stranger.ask('runs.cancel', { run_id: run.run_id })).toEqual(
        failure('not_found'),
      );
      expect(await stranger.ask('runs.cancel', { session_key: 'main:main' })).toEqual({
        run_ids: [],
      });
      expect(await stranger.deliveries()).toEqual([]);
    }
    expect(await limited.ask('runs.claim', { agent_ids: ['main'] })).toEqual(failure('denied'));
    expect(await limited.main.ask('runs.begin')).toEqual(failure('denied'));
    expect(await limited.main.ask('sessions.append')).toEqual(failure('denied'));
    expect(await deliveries()).toHaveLength(1);
  });

  it.each([
    ['agent', { agents: { main: { enabled: false } } }],
    ['tenant', { enabled: false }],
  ])('stops the runs of a disabled %s', async (_what, change) => {
    const { tenant, main, claim, peek, renew } = await stage.tenant();
    await times(2, () => main.call('spawn', { task: 'work' }));
    const run = await claim();
    await stage.plane.apply({ tenants: { [tenant]: change } });
    expect(await peek()).toBeUndefined();
    await eventually(async () => expect((await renew(run)).cancelled).toBe(true));
    expect(await main.ask('runs.begin')).toEqual(failure('denied', 'disabled'));
  });

  it('names what is wrong with a request', async () => {
    const { ask } = await stage.tenant();
    expect(await ask('runs.claim', { agent_ids: ['nobody'] })).toEqual(failure('unknown_agent'));
    expect(await ask('runs.claim', { lease_ms: 5 })).toEqual(failure('bad_request', 'lease_ms'));
    expect(await ask('runs.begin')).toEqual(failure('bad_request', 'agent_id'));
    expect(await ask('runs.cancel')).toEqual(failure('bad_request', 'run_id'));
    expect(await ask('runs.renew', { run_id: 'a\0b', lease: 'x' })).toEqual(failure('not_found'));
    expect(await ask('deliveries.ack', { delivery_id: 'x' })).toEqual(failure('not_found'));
  });
});

describe('operators and other services', () => {
  it('start a run once for a key, and read its result', async () => {
    const { tenant, claim, peek, finish } = await stage.tenant();
    const order = {
      tenant,
      key: 'task-1',
      kind: 'team',
      context: { agent_id: 'helper' },
      message: 'build',
    };
    const started = await times(4, () => stage.plane.bus.request(Supervisor.startRun, order));
    const run = await claim();
    expect(started.map(({ run_id }) => run_id)).toEqual(Array(4).fill(run.run_id));
    expect(await peek()).toBeUndefined();
    await finish(run, { error: { message: 'no compiler' } });
    const record = await stage.plane.bus.request(Supervisor.getRun, { tenant, run_id: run.run_id });
    expect(record).toMatchObject({ state: 'failed', cause: 'error', error: 'no compiler' });
  });

  it('page through runs, and cancel one, which its parent is told', async () => {
    const { main, admin, claim } = await stage.tenant();
    for (const label of ['a', 'b', 'c']) await main.call('spawn', { task: 'work', label });
    const { body: first } = await admin('GET', '/runs?page_size=2');
    const { body: second } = await admin('GET', `/runs?page_token=${first.next_page_token}`);
    expect([...first.items, ...second.items].map(({ label }) => label)).toEqual(['c', 'b', 'a']);
    expect((await admin('GET', '/runs?state=odd')).status).toBe(400);
    await admin('POST', `/runs/${second.items[0].run_id}/cancel`);
    await times(2, () => claim());
    expect((await claim()).message).toMatch(/"a".*cancelled/);
  });

  it("erase one user's text and nobody else's, and can rebuild what is left", async () => {
    const { tenant, as, admin, deliveries } = await stage.tenant();
    for (const user_id of ['gone', 'stays']) {
      const user = as('main', { user_id });
      await user.call('spawn', { task: `plans of ${user_id}` });
      await user.call('message', { message: `news of ${user_id}` });
      await user.ask('sessions.append', { messages: [{ role: 'user', content: 'hello' }] });
    }
    const erased = await stage.plane.bus.request(Supervisor.eraseUser, { tenant, user_id: 'gone' });
    expect(erased).toEqual({ payloads: 2, messages: 1, sessions: 1 });
    expect((await admin('GET', '/runs')).body.items).toMatchObject([
      { state: 'queued', message: 'plans of stays' },
      { state: 'cancelled', message: '', user_id: '' },
    ]);
    expect(await deliveries()).toMatchObject([{ text: 'news of stays' }]);
    expect((await as('main', { user_id: 'gone' }).call('sessions_list')).structured.count).toBe(0);

    const { database, services } = stage.plane;
    const rowsOf = (table) =>
      database.query(`SELECT * FROM supervisor.${table} WHERE tenant = $1 ORDER BY id`, [tenant]);
    const before = [await rowsOf('runs'), await rowsOf('deliveries')];
    const service = services['subagent-supervisor']!;
    await service.get(Database).transaction((tx) => service.get(EventStore).rebuild(tx));
    expect([await rowsOf('runs'), await rowsOf('deliveries')]).toEqual(before);
    expect(JSON.stringify([before, await rowsOf('events'), await rowsOf('sessions')])).not.toMatch(
      /stays|main:main/,
    );
  });
});
