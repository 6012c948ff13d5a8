import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import { createInbox } from 'nats';
import { eventually, type Plane, startPlane } from '#testing';
import { Callers } from '../../services/tool-gateway/src/calls/callers.ts';

const SECRET = ['plain', 'looking', 'tenant', 'value'].join('-');
const TOKEN = `ghp_${'a1B2c3D4e'.repeat(4)}`;
const agents = { coder: {} };

let plane: Plane;
let coder: ReturnType<Plane['as']>;
beforeAll(async () => {
  plane = await startPlane({
    config: {
      tools: { rate_limit_per_hour: 0 },
      tenants: {
        acme: {
          secrets: { planted: SECRET },
          agents: {
            ...agents,
            reader: { tools: { allow: ['read_file'] } },
            prefixed: { tools: { tool_call_prefix: 'proxy_{tool_name}' } },
          },
        },
        other: { agents },
        shifting: { agents },
        limited: { tools: { rate_limit_per_hour: 3, tenant_rate_limit_per_hour: 10 }, agents },
      },
    },
  });
  coder = plane.as('acme', 'coder');
});
afterAll(() => plane?.stop());

const codeOf = async (reply) => (await reply).error?.code;
const admin = async (route) => (await plane.http('GET', `/v1/admin/tenants/acme/${route}`)).body;

it.each([
  [new TypeError('private words'), 500, 'internal'],
  [Object.assign(new Error('private words'), { code: 'ENOSPC' }), 503, 'unavailable'],
])('tells a bug from an outage: %s gives %i', async (thrown, status, code) => {
  jest.spyOn(plane.gateway.get(Callers), 'resolve').mockRejectedValueOnce(thrown);
  const body = { context: coder.context };
  const reply = await plane.http('POST', '/v1/tools/list', { body, key: plane.keys.acme!.api_key });
  expect(reply).toMatchObject({ status, body: { error: { code } } });
  expect(reply.body.error.message).not.toContain('private');
});

describe('a call', () => {
  it('has every plain field in its result, on NATS and on HTTP alike', async () => {
    await coder.call('write_file', { path: 'same.txt', content: 'hello' });
    const request = {
      tool: 'Read',
      args: '{"path": "same.txt"}',
      context: { agentId: 'coder', userId: 'u1' },
    };
    const key = plane.keys.acme!.api_key;
    const result = {
      state: 'finished',
      for_llm: 'hello',
      for_user: '',
      is_error: false,
      silent: false,
      async: false,
      media: [],
      redactions: 0,
      truncated: false,
      replayed: false,
    };
    expect(await plane.request('tools.call', { ...request, callId: 1 }, key)).toEqual({
      ...result,
      call_id: '1',
    });
    const overHttp = await plane.http('POST', '/v1/tools/call', {
      key,
      body: { ...request, call_id: 'two' },
    });
    expect([overHttp.status, overHttp.body]).toEqual([200, { ...result, call_id: 'two' }]);
  });

  it('says what is wrong with it, to the model too', async () => {
    const long = 'é'.repeat(128);
    const nested = JSON.parse(`${'{"a":'.repeat(65)}1${'}'.repeat(65)}`);
    const cases = [
      [coder.call('read_fil'), 'unknown_tool', 'Did you mean read_file?'],
      [
        coder.call('read_file', { path: 'a', offset: 'x' }),
        'invalid_arguments',
        'offset must be a whole number',
      ],
      [coder.call('read_file', nested), 'invalid_arguments', 'more than 64 levels'],
      [
        coder.call('datetime', {}, { call_id: long }),
        'bad_request',
        'call_id is longer than 255 bytes',
      ],
      [coder.call('datetime', {}, { call_id: 'a\0' }), 'bad_request', 'NUL'],
      [coder.call('datetime', { timezone: 'Mars/Olympus' }), 'tool_failed', 'no timezone'],
      [
        coder.call('write_file', { path: 'a', content: 'x'.repeat(900 * 1024) }),
        'too_large',
        'limit is 921600',
      ],
      [plane.as('acme', '').call('datetime'), 'bad_request', 'context.agent_id is required'],
      [plane.as('acme', 'constructor').call('datetime'), 'unknown_agent', 'no agent'],
      [plane.as('acme', 'reader').call('edit', {}), 'denied', 'allow list of the agent'],
      [
        plane.as('acme', 'coder', {}, plane.masterKey).call('datetime'),
        'bad_request',
        'Toolplane-Tenant',
      ],
      [
        plane.as('acme', 'coder', {}, `tp_acme_${'0'.repeat(40)}`).call('datetime'),
        'unauthenticated',
        'unknown',
      ],
    ] as const;
    for (const [reply, code, text] of cases) {
      expect(await reply).toMatchObject({
        is_error: true,
        error: { code },
        for_llm: expect.stringContaining(text),
      });
    }
    expect((await coder.call('datetime', {}, { call_id: `${'é'.repeat(127)}x` })).is_error).toBe(
      false,
    );
    expect((await plane.as('acme', 'prefixed').call('proxy_datetime')).is_error).toBe(false);
  });

  it('is scrubbed in its result, its errors and the journal', async () => {
    const content = `${SECRET} ${Buffer.from(SECRET).toString('base64')} ${TOKEN}`;
    await coder.call('write_file', { path: 'keys.txt', content });
    expect(await coder.call('read_file', { path: 'keys.txt' })).toMatchObject({ redactions: 3 });
    const replies = [
      await coder.call('read_file', { path: SECRET }),
      await coder.call(TOKEN),
      await coder.ask('tools.check', { tool: SECRET }),
    ];
    const journal = await plane.database.query('SELECT * FROM gateway.call_events');
    expect(JSON.stringify([replies, journal])).not.toMatch(new RegExp(`${SECRET}|${TOKEN}`));
  });

  it('may hold NUL and lone surrogates without harming its neighbours', async () => {
    const texts = ['a\0b', '\ud800', 'plain', '\\u0000 {"x"} \x1f'];
    const replies = await Promise.all(
      texts.map((timezone, at) => coder.call('datetime', { timezone }, { call_id: `odd\n${at}` })),
    );
    expect(replies.map((reply) => reply.error.code)).toEqual(texts.map(() => 'tool_failed'));
    expect((await admin('calls/odd%0A0')).args).toEqual({ timezone: 'a\0b' });
  });

  it('answers running after wait_ms, and can then be awaited or cancelled', async () => {
    expect(
      (await coder.call('wait', { timeMs: 300 }, { call_id: 'short', wait_ms: 0 })).state,
    ).toBe('running');
    expect(await coder.ask('calls.get', { call_id: 'short', wait_ms: 60_000 })).toMatchObject({
      for_llm: 'Waited 300 ms.',
    });
    await coder.call('wait', { timeMs: 300_000 }, { call_id: 'long', wait_ms: 10 });
    expect(await codeOf(plane.as('other', 'coder').ask('calls.cancel', { call_id: 'long' }))).toBe(
      'not_found',
    );
    expect(await codeOf(coder.ask('calls.cancel', { call_id: 'long' }))).toBe('cancelled');
    expect(await codeOf(coder.call('wait', { timeMs: 300_000 }, { call_id: 'long' }))).toBe(
      'cancelled',
    );
    expect((await coder.ask('calls.cancel', { call_id: 'short' })).is_error).toBe(false);
  });

  it('is published as CloudEvents that hold no payload', async () => {
    const events: any[] = [];
    const subscription = plane.nats.subscribe('toolplane.events.other.call.*', {
      callback: (_error, message) => events.push(message.json()),
    });
    await plane.nats.flush();
    await plane
      .as('other', 'coder')
      .call('write_file', { path: 'a', content: 'private words' }, { call_id: 'seen' });
    await eventually(() =>
      expect(events.map(({ type }) => type)).toEqual([
        'toolplane.call.started',
        'toolplane.call.finished',
      ]),
    );
    subscription.unsubscribe();
    expect(events[1]).toMatchObject({
      specversion: '1.0',
      tenant: 'other',
      streamversion: 2,
      data: { call_id: 'seen', outcome: 'ok' },
    });
    expect(JSON.stringify(events)).not.toMatch(/private words|"u1"/);
  });
});

describe('a call id', () => {
  it('keeps its outcome whatever the policy has since become, and a refusal does not use it up', async () => {
    const agent = plane.as('shifting', 'coder');
    const send = (call_id, args = { path: 'a', content: 'x' }) =>
      agent.call('write_file', args, { call_id });
    const first = await send('kept');
    await plane.apply({ tenants: { shifting: { tools: { deny: ['write_file'] } } } });
    expect(await send('kept', { content: 'x', path: 'a' })).toEqual({ ...first, replayed: true });
    expect(await codeOf(send('kept', { path: 'b', content: 'x' }))).toBe('conflict');
    expect(
      await codeOf(
        plane
          .as('shifting', 'coder', { user_id: 'u2' })
          .call('write_file', { path: 'a', content: 'x' }, { call_id: 'kept' }),
      ),
    ).toBe('conflict');
    expect(await codeOf(send('refused'))).toBe('denied');
    await plane.apply({ tenants: { shifting: { tools: { deny: [] } } } });
    expect(await send('refused')).toMatchObject({ is_error: false, replayed: false });
    const { items } = (await plane.http('GET', '/v1/admin/tenants/shifting/calls')).body;
    expect(items.map(({ outcome }) => outcome)).toEqual([
      'ok',
      'denied',
      'conflict',
      'conflict',
      'ok',
    ]);
  });
});

describe('list, check and call', () => {
  it('agree under any policy', async () => {
    const calls = {
      read_file: { path: 'x' },
      write_file: { path: 'x', content: '' },
      list_files: {},
      datetime: {},
    };
    const entries = fc.subarray([...Object.keys(calls), 'group:fs', 'capability:read-only', '*'], {
      minLength: 1,
      maxLength: 2,
    });
    const policies = fc.record(
      { allow: entries, deny: entries, also_allow: entries, forbid: entries },
      { requiredKeys: [] },
    );
    const samples = fc.sample(policies, { seed: 11, numRuns: 25 });
    await plane.apply({
      tenants: {
        sampled: { agents: Object.fromEntries(samples.map((tools, at) => [`a${at}`, { tools }])) },
      },
    });
    const verdicts = new Set();
    for (const at of samples.keys()) {
      const agent = plane.as('sampled', `a${at}`);
      const listed = await agent.names();
      for (const [tool, args] of Object.entries(calls)) {
        const { verdict } = await agent.ask('tools.check', { tool, args });
        const ran = (await codeOf(agent.call(tool, args))) !== 'denied';
        expect([verdict === 'allow', ran]).toEqual([listed.includes(tool), listed.includes(tool)]);
        verdicts.add(verdict);
      }
    }
    expect(verdicts).toEqual(new Set(['allow', 'deny']));
  });
});

describe('rate limits', () => {
  const burst = async (context, count) => {
    const replies = await Promise.all(
      Array.from({ length: count }, () => plane.as('limited', 'coder', context).call('datetime')),
    );
    return { admitted: replies.filter((reply) => !reply.is_error).length, last: replies.at(-1) };
  };
  const age = (minutes) =>
    plane.database.query(
      'UPDATE gateway.rate_windows SET times_ms = ARRAY(SELECT at - $1::bigint FROM unnest(times_ms) AS at)',
      [minutes * 60_000],
    );

  it('slide, count sessions and the tenant apart, and count no refusal', async () => {
    expect((await burst({ session_key: 'a' }, 2)).admitted).toBe(2);
    await age(40);
    const { admitted, last } = await burst({ session_key: 'a' }, 5);
    expect([admitted, Math.ceil(last.error.retry_after_ms / 600_000)]).toEqual([1, 2]);
    await age(21);
    expect((await burst({ session_key: 'a' }, 5)).admitted).toBe(2);
    expect((await burst({ session_key: '' }, 5)).admitted).toBe(3);
    expect((await burst({ session_key: 'b' }, 5)).admitted).toBe(3);
    expect(await burst({ session_key: 'c' }, 3)).toMatchObject({
      admitted: 1,
      last: { for_llm: expect.stringContaining('This tenant') },
    });
    await plane.apply({ tenants: { limited: { tools: { tenant_rate_limit_per_hour: 0 } } } });
    expect((await burst({ session_key: 'c' }, 5)).admitted).toBe(2);
  });
});

describe('a batch', () => {
  const batch = async (calls, more = {}) =>
    (await coder.ask('tools.batch', { calls, ...more })).results;

  it('goes on after a failure, stops behind a running call, and carries on when sent again', async () => {
    const calls = [
      { tool: 'nothing', call_id: 'b0' },
      { tool: 'write_file', args: { path: 'log', content: '1', append: true }, call_id: 'b1' },
      { tool: 'wait', args: { timeMs: 300_000 }, call_id: 'b2' },
      { tool: 'read_file', args: { path: 'log' }, call_id: 'b3' },
    ];
    await eventually(async () => {
      const states = (await batch(calls, { wait_ms: 200 })).map(({ state }) => state);
      expect(states).toEqual(['finished', 'finished', 'running', 'not_started']);
    });
    await coder.ask('calls.cancel', { call_id: 'b2' });
    expect((await batch(calls)).slice(1)).toMatchObject([
      { replayed: true },
      { is_error: true },
      { for_llm: '1' },
    ]);
  });

  it('starts neighbouring reads together, and nothing beside a write', async () => {
    // A pure tool would not do, since its start is committed only when it has run.
    const read = (call_id) => ({ tool: 'memory_get', args: { path: 'MEMORY.md' }, call_id });
    await batch([
      read('p0'),
      read('p1'),
      { tool: 'write_file', args: { path: 'p', content: '' }, call_id: 'p2' },
      read('p3'),
    ]);
    const commits = await plane.database.query<any>(
      `SELECT string_agg(data::json->>'call_id', ' ' ORDER BY stream_id) AS ids FROM gateway.call_events
       WHERE version = 1 AND data LIKE '{"call_id":"p_"%' GROUP BY xmin::text::bigint ORDER BY xmin::text::bigint`,
    );
    expect(commits.map(({ ids }) => ids)).toEqual(['p0 p1', 'p2', 'p3']);
  });

  it('cuts results that do not fit one message, and calls.get has them whole', async () => {
    await coder.call('write_file', {
      path: 'big.txt',
      content: `${'word '.repeat(19)}\n`.repeat(500),
    });
    const results = await batch(
      Array.from({ length: 30 }, () => ({ tool: 'read_file', args: { path: 'big.txt' } })),
    );
    const cut = results.filter(({ truncated }) => truncated);
    expect(Buffer.byteLength(JSON.stringify({ results }))).toBeLessThan(900 * 1024);
    expect(cut.length).toBeLessThan(15);
    expect((await coder.ask('calls.get', { call_id: cut[0].call_id })).for_llm).toHaveLength(
      48_000,
    );
  });

  it('holds at most 128 calls', async () => {
    const calls = (length) => Array.from({ length }, () => ({ tool: 'datetime' }));
    expect(await batch(calls(128))).toHaveLength(128);
    expect(await codeOf(coder.ask('tools.batch', { calls: calls(129) }))).toBe('too_large');
  });
});

describe('the gateway', () => {
  it('is found by the NATS services protocol', async () => {
    const reply = await plane.bus.connection.request('$SRV.INFO.tool-gateway', '', {
      reply: createInbox(),
      noMux: true,
      timeout: 30_000,
    });
    expect(reply.json<any>().endpoints).toContainEqual({
      name: 'tools-call',
      subject: 'toolplane.v1.tools.call',
      queue_group: 'tool-gateway',
    });
  });

  it('shows its journal on the command line', async () => {
    await coder.call('datetime', { timezone: 'Asia/Tokyo' }, { call_id: 'shown' });
    expect((await plane.cli(['calls', 'list', '--tenant', 'acme', '--limit', '1'])).stdout).toMatch(
      /coder +datetime +ok .* shown/,
    );
    expect((await plane.cli(['calls', 'show', 'shown', '--tenant', 'acme'])).stdout).toMatch(
      /Asia\/Tokyo[^]*\+09:00[^]*call\.finished/,
    );
    const check = await plane.cli(['check', 'edit', '--tenant', 'acme', '--agent', 'reader']);
    expect([check.status, check.stdout]).toEqual([
      1,
      expect.stringContaining('deny: edit is not in the allow list'),
    ]);
  });
});
