import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { ConfigCache } from '#config-cache';
import { rebuildCallProjections, Retention } from '#journal';
import { secureCliExecService } from '#services/secure-cli-exec';
import { gatewayService } from '#services/tool-gateway';
import { eventually, type Plane, startPlane, TestClock } from '#testing';
import { Slots } from '../../services/tool-gateway/src/calls/slots.ts';
import { startLossyProxy } from '../support/lossy-proxy.ts';

const DAY_MS = 86_400_000;
const agents = { coder: {} };
const clock = new TestClock();

let plane: Plane;
let coder: ReturnType<Plane['as']>;
beforeAll(async () => {
  const tenants = {
    acme: { agents },
    limited: { tools: { rate_limit_per_hour: 7 }, agents },
    narrow: { tools: { max_concurrent_calls: 1 }, agents },
  };
  const config = { tools: { rate_limit_per_hour: 0 }, sandbox: { backend: 'host' }, tenants };
  plane = await startPlane({
    config,
    clock,
    services: [secureCliExecService],
    env: { TOOLPLANE_OWNER_LEASE_MS: '4000' },
  });
  coder = plane.as('acme', 'coder');
});
afterAll(() => plane?.stop());

/** Calls one replica, which NATS would choose at random. */
const via =
  ({ httpUrl }, tenant = 'acme') =>
  async (operation, body) => {
    const options = {
      url: httpUrl,
      key: plane.keys[tenant]!.api_key,
      body: { context: coder.context, ...body },
    };
    return (await plane.http('POST', `/v1/${operation}`, options)).body;
  };
const append = (path, call_id) => ({
  tool: 'write_file',
  args: { path, content: '#', append: true },
  call_id,
});
/** Leaves a mark, and then runs until the test lets it go. */
const blocking = (name) => ({
  tool: 'exec',
  args: { command: `printf '#' >> ${name}; until [ -e ${name}.go ]; do sleep 0.05; done` },
  call_id: name,
});
const release = (name, agent = coder) =>
  agent.call('write_file', { path: `${name}.go`, content: '' });
const marks = async (path) =>
  (await via(plane.gateway)('tools/call', { tool: 'read_file', args: { path } })).for_llm;

describe('two replicas', () => {
  let replica;
  beforeAll(async () => (replica = await plane.start(gatewayService)));
  afterAll(() => replica.stop());
  const alternating = (count, tenant, body) =>
    Promise.all(
      Array.from({ length: count }, (_, at) =>
        via(at % 2 ? replica : plane.gateway, tenant)('tools/call', body(at)),
      ),
    );

  it('run a call id once, and lose none of the appends of different ids', async () => {
    const replies = await alternating(60, 'acme', (at) => append('once', `once-${at % 3}`));
    expect(replies.filter(({ replayed }) => !replayed)).toHaveLength(3);
    expect(replies.filter(({ is_error }) => is_error)).toEqual([]);
    expect(await marks('once')).toBe('###');
  });

  it('share a rate limit, which a restart does not reset', async () => {
    const admitted = async () =>
      (await alternating(30, 'limited', () => ({ tool: 'datetime' }))).filter(
        ({ is_error }) => !is_error,
      ).length;
    expect(await admitted()).toBe(7);
    await replica.stop();
    replica = await plane.start(gatewayService);
    expect(await admitted()).toBe(0);
  });

  it("wait for and cancel each other's calls", async () => {
    const running = via(plane.gateway)('tools/call', blocking('shared'));
    await eventually(async () => expect(await marks('shared')).toBe('#'));
    const waiting = via(replica)('tools/call', blocking('shared'));
    expect((await via(replica)('calls/cancel', { call_id: 'shared' })).error.code).toBe(
      'cancelled',
    );
    expect([(await running).error.code, (await waiting).error.code]).toEqual([
      'cancelled',
      'cancelled',
    ]);
  });
});

describe('a mutating call', () => {
  it('is not run again after its gateway is killed, and ends as outcome_unknown', async () => {
    const doomed = await plane.spawn('tool-gateway');
    expect((await via(doomed)('tools/call', { ...blocking('killed'), wait_ms: 0 })).state).toBe(
      'running',
    );
    await eventually(async () => expect(await marks('killed')).toBe('#'));
    await doomed.kill();
    expect(await via(plane.gateway)('tools/call', blocking('killed'))).toMatchObject({
      replayed: true,
      error: { code: 'outcome_unknown' },
    });
    expect(await marks('killed')).toBe('#');
    await eventually(() => release('killed'));
  });

  it('finishes when its gateway is asked to stop', async () => {
    const leaving = await plane.start(gatewayService, { TOOLPLANE_DRAIN_MS: '60000' });
    const reply = via(leaving)('tools/call', blocking('drained'));
    await eventually(async () => expect(await marks('drained')).toBe('#'));
    const stopped = leaving.stop();
    await release('drained');
    expect(await reply).toMatchObject({ state: 'finished', is_error: false });
    await stopped;
  });

  it.each(['open_calls', 'close_calls'])(
    'runs once when the answer to %s is lost',
    async (statement) => {
      const proxy = await startLossyProxy(plane.servers.databaseUrl);
      const lossy = await plane.start(gatewayService, {
        TOOLPLANE_DATABASE_URL: proxy.url,
        TOOLPLANE_DATABASE_PREPARED_STATEMENTS: 'false',
      });
      proxy.loseAnswerTo(statement.replace(/s$/, '_batch'));
      const reply = await via(lossy)('tools/call', append(statement, statement));
      await lossy.stop().finally(proxy.stop);
      expect([proxy.losses(), reply.is_error, await marks(statement)]).toEqual([1, false, '#']);
    },
  );

  it('does not start without the database, and stays running until its outcome is committed', async () => {
    await coder.ask('tools.call', { ...blocking('outage'), wait_ms: 0 });
    await coder.ask('tools.call', {
      tool: 'wait',
      args: { timeMs: 1_000 },
      call_id: 'pending',
      wait_ms: 0,
    });
    await plane.servers.restartPostgres({
      async meanwhile() {
        expect((await coder.ask('tools.call', append('unrecorded', 'unrecorded'))).error.code).toBe(
          'unavailable',
        );
        expect((await coder.ask('tools.call', { ...blocking('outage'), wait_ms: 10 })).state).toBe(
          'running',
        );
      },
    });
    expect((await coder.ask('calls.get', { call_id: 'pending', wait_ms: 60_000 })).for_llm).toBe(
      'Waited 1000 ms.',
    );
    await release('outage');
    expect((await coder.ask('tools.call', blocking('outage'))).is_error).toBe(false);
    expect(await marks('unrecorded')).toMatch(/no file/i);
  });
});

describe('a pure call', () => {
  const read = (call_id: string) => ({ tool: 'read_file', args: { path: 'pure.txt' }, call_id });
  const write = (content: string) => coder.call('write_file', { path: 'pure.txt', content });

  it('keeps its first result, though it runs before its id is claimed', async () => {
    await write('first');
    expect((await coder.ask('tools.call', read('pure'))).for_llm).toBe('first');
    await write('second');
    expect(await coder.ask('tools.call', read('pure'))).toMatchObject({
      for_llm: 'first',
      replayed: true,
    });
    const events = await plane.database.query(
      `SELECT type FROM gateway.call_events JOIN gateway.call_ids ON record_id = stream_id
       WHERE call_id = 'pure' ORDER BY version`,
    );
    expect(events).toEqual([{ type: 'call.started' }, { type: 'call.finished' }]);
  });

  it('is no replay of itself when the answer to its commit is lost', async () => {
    await write('third');
    const proxy = await startLossyProxy(plane.servers.databaseUrl);
    const lossy = await plane.start(gatewayService, {
      TOOLPLANE_DATABASE_URL: proxy.url,
      TOOLPLANE_DATABASE_PREPARED_STATEMENTS: 'false',
    });
    proxy.loseAnswerTo('open_call_batch');
    const reply = await via(lossy)('tools/call', read('pure-lost'));
    await lossy.stop().finally(proxy.stop);
    expect([proxy.losses(), reply.for_llm, reply.replayed]).toEqual([1, 'third', false]);
  });
});

describe("a tenant's share", () => {
  it('is not used by waiting, and its end does not touch other tenants', async () => {
    const narrow = plane.as('narrow', 'coder');
    await narrow.call('wait', { timeMs: 300_000 }, { call_id: 'idle', wait_ms: 0 });
    expect((await narrow.ask('tools.call', { ...blocking('busy'), wait_ms: 0 })).state).toBe(
      'running',
    );
    expect((await narrow.call('datetime')).error).toMatchObject({
      code: 'overloaded',
      message: expect.stringContaining('max_concurrent_calls'),
    });
    expect((await coder.call('datetime')).is_error).toBe(false);
    const { body } = await plane.http('POST', '/v1/admin/tenants/narrow/calls/cancel', {
      body: { agent_id: 'coder' },
    });
    expect(body.call_ids.sort()).toEqual(['busy', 'idle']);
    await eventually(async () => expect((await narrow.call('datetime')).is_error).toBe(false));
  });

  it('of look-ups, once used up, sheds a call that it cannot tell from a retry', async () => {
    const slots = plane.gateway.get(Slots);
    const wrong = { tool: 'no_such_tool', call_id: 'unchecked' };
    const releases = Array.from({ length: 1_024 }, () => slots.lookUp('acme'));
    const [batch, neighbour] = await Promise.all([
      coder.ask('tools.batch', { calls: [wrong, append('behind', 'behind')] }),
      plane.as('narrow', 'coder').ask('tools.call', wrong),
    ]).finally(() => releases.forEach((free) => free()));
    expect(batch.results).toMatchObject([
      { state: '', error: { code: 'overloaded' }, for_llm: expect.stringMatching('may have run') },
      { state: 'not_started' },
    ]);
    expect(neighbour.error.code).toBe('unknown_tool');
    expect((await coder.ask('tools.call', wrong)).error.code).toBe('unknown_tool');
  });

  it('sheds a flood on every front end, and never says of a retry that nothing ran', async () => {
    const narrow = plane.as('narrow', 'coder');
    const done = append('shed', 'done');
    const key = plane.keys.narrow!.api_key;
    const post = (path, body) => plane.http('POST', path, { key, body });
    await narrow.ask('tools.call', done);
    await narrow.ask('tools.call', { ...blocking('full'), wait_ms: 0 });

    const doubt = expect.stringMatching(/max_concurrent_calls.* sent before, it may have run/);
    const error = { code: 'overloaded', message: doubt, retry_after_ms: 250 };
    const shed = { call_id: 'done', state: '', for_llm: doubt, is_error: true, error };
    const params = { name: done.tool, arguments: done.args, _meta: { idempotencyKey: 'done' } };

    expect((await narrow.ask('tools.call', done)).replayed).toBe(true);

    const told = new Set(['replayed finished', 'overloaded ']);
    const ending = new AbortController();
    const flood = Array.from({ length: 50 }, async () => {
      while (!ending.signal.aborted) {
        const reply = await narrow.ask('tools.call', done);
        told.add(reply.replayed ? `replayed ${reply.state}` : `${reply.error.code} ${reply.state}`);
      }
    });
    const snapshot = await plane.gateway.get(ConfigCache).snapshot('narrow');
    const slots = plane.gateway.get(Slots);
    const comesTo = (send, expected) =>
      eventually(async () => {
        // On a slow machine the flood alone may not reach 100 refusals in a second.
        while (!slots.isOverrun(snapshot, 0)) expect(() => slots.work(snapshot)).toThrow('calls');
        expect(await send()).toMatchObject(expected);
      });
    try {
      await Promise.all([
        comesTo(() => narrow.ask('tools.call', done), shed),
        comesTo(() => narrow.ask('tools.batch', { calls: [done] }), { error }),
        comesTo(() => post('/v1/tools/call', { ...done, context: narrow.context }), {
          status: 503,
          body: shed,
        }),
        comesTo(() => post('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params }), {
          body: { result: { isError: true, content: [{ text: doubt }] } },
        }),
      ]);
      expect(
        await Promise.all([
          narrow.ask('tools.call', { ...blocking('full'), wait_ms: 0 }),
          narrow.ask('calls.get', { call_id: 'done' }),
          coder.call('datetime'),
        ]),
      ).toMatchObject([{ state: 'running' }, { is_error: false }, { is_error: false }]);
    } finally {
      ending.abort();
      await Promise.all(flood);
    }
    expect(told).toEqual(new Set(['replayed finished', 'overloaded ']));

    expect((await narrow.ask('calls.cancel', { call_id: 'full' })).error.code).toBe('cancelled');
    await eventually(async () =>
      expect((await narrow.call('read_file', { path: 'shed' })).for_llm).toBe('#'),
    );
  });
});

describe('the journal', () => {
  it('has projections that its events give again', async () => {
    await coder.call('wait', { timeMs: 300_000 }, { call_id: 'open', wait_ms: 0 });
    const projections = () =>
      Promise.all(
        ['call_ids', 'open_calls'].map((table) =>
          plane.database.query(`SELECT * FROM gateway.${table} ORDER BY record_id`),
        ),
      );
    const live = await projections();
    await plane.database.transaction(rebuildCallProjections);
    expect(await projections()).toEqual(live);
    expect(live[1]).toHaveLength(1);
  });

  it('drops a day past its retention, but not while one of its calls is open', async () => {
    const retention = plane.gateway.get(Retention);
    const lookUp = async () => (await coder.ask('calls.get', { call_id: 'once-0' })).error?.code;
    await retention.prune(Date.now() + DAY_MS);
    expect(await lookUp()).toBeUndefined();
    await coder.ask('calls.cancel', { call_id: 'open' });
    await eventually(async () => {
      await retention.prune(Date.now() + DAY_MS);
      expect(await lookUp()).toBe('not_found');
    });
    await retention.prepare(Date.now());
    expect(await coder.ask('tools.call', append('once', 'once-0'))).toMatchObject({
      is_error: false,
      replayed: false,
    });
  });
});

describe('without the policy service', () => {
  it('calls go on for a minute, and are then refused', async () => {
    await plane.services.policy!.stop();
    await expect(plane.gateway.get(ConfigCache).confirm()).rejects.toMatchObject({
      code: 'unavailable',
    });
    expect((await coder.call('datetime')).is_error).toBe(false);
    clock.advance(60_000);
    expect((await coder.call('datetime')).error.code).toBe('unavailable');
    expect([
      (await plane.http('GET', '/readyz')).status,
      (await plane.http('GET', '/healthz')).status,
    ]).toEqual([503, 200]);
  });
});
