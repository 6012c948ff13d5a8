import { once } from 'node:events';
import { afterEach, expect, it } from '@jest/globals';
import { connect, Tools } from './index.ts';
import { DROP, HANG, scriptedPlane } from './testing/scripted-plane.ts';

const context = { agent_id: 'default' };
const done = (for_llm: string, more = {}) => ({ state: 'finished', for_llm, ...more });
const error = (code: string) => ({ error: { code, message: `It is ${code}.` } });
const named = (...ids: string[]) => ids.map((call_id) => ({ tool: 'edit', call_id }));

let plane: Awaited<ReturnType<typeof scriptedPlane>>;
const given = async (...replies: unknown[]) => (plane = await scriptedPlane(replies)).client;
const paths = () => plane.seen.map(({ path }) => path);
afterEach(() => plane.stop());

it('sends the same id again after silence and passing faults', async () => {
  const client = await given(DROP, error('overloaded'), done('', error('unavailable')), done('ok'));
  const result = await client.call({ tool: 'edit' }, context, { traceparent: '00-a-b-01' });
  expect(result).toMatchObject({ for_llm: 'ok', media: [] });
  const [first] = plane.seen;
  expect(plane.seen.map(({ body }) => body.call_id)).toEqual(Array(4).fill(first!.body.call_id));
  expect(first!.body.call_id).toHaveLength(36);
  expect(first!.headers).toMatchObject({
    authorization: 'Bearer key',
    'toolplane-tenant': 'acme',
    traceparent: '00-a-b-01',
  });
});

it('says that a call may have run when any attempt went unanswered', async () => {
  const client = await given(DROP, ...Array(9).fill(error('overloaded')));
  expect((await client.call({ tool: 'edit' }, context)).error?.code).toBe('outcome_unknown');
  expect(plane.seen).toHaveLength(4);
});

it('keeps that doubt when a later attempt is answered, but only put off', async () => {
  const client = await given(DROP, ...Array(9).fill(done('', error('unavailable'))));
  expect((await client.call({ tool: 'edit' }, context)).error?.code).toBe('outcome_unknown');
});

it('sends a batch again when one of its calls is shed, but not for ever', async () => {
  const shed = { results: [error('overloaded'), { state: 'not_started' }] };
  const client = await given(
    { results: [{ state: 'running' }, { state: 'not_started' }] },
    ...Array(9).fill(shed),
  );
  const results = await client.batch(named('a', 'b'), context);
  expect(results.map((result) => result.error?.code)).toEqual(Array(2).fill('outcome_unknown'));
  expect(plane.seen).toHaveLength(5);
});

it('retries neither a refusal, a recorded outcome nor a request that is not marked safe', async () => {
  const recorded = done('', { ...error('unavailable'), replayed: true });
  const client = await given(error('denied'), recorded, error('unavailable'));
  expect(await client.call({ tool: 'edit' }, context)).toMatchObject({
    is_error: true,
    for_llm: 'It is denied.',
  });
  expect((await client.call({ tool: 'edit' }, context)).error?.code).toBe('unavailable');
  await expect(client.request(Tools.list, {})).rejects.toMatchObject({ code: 'unavailable' });
  expect(plane.seen).toHaveLength(3);
});

it('waits through running, and through an approval only when asked', async () => {
  const held = { state: 'awaiting_approval' };
  const client = await given(held, held, { state: 'running' }, done('ok'));
  expect(await client.call({ tool: 'edit' }, context)).toMatchObject(held);
  const states: string[] = [];
  const result = await client.call({ tool: 'edit' }, context, {
    waitForApproval: true,
    onPending: ({ state }) => states.push(state),
  });
  expect([...states, result.for_llm]).toEqual(['awaiting_approval', 'running', 'ok']);
  expect(paths().slice(1)).toEqual(['/v1/tools/call', '/v1/calls/get', '/v1/calls/get']);
});

it('carries a batch on without its finished calls, and fetches what was cut', async () => {
  const client = await given(
    { results: [done('no', error('overloaded')), { state: 'running' }, { state: 'not_started' }] },
    { results: [done('b'), done('c...', { call_id: 'c', truncated: true })] },
    done('c whole'),
  );
  const results = await client.batch(named('a', 'b', 'c'), context);
  expect(results.map(({ for_llm }) => for_llm)).toEqual(['no', 'b', 'c whole']);
  expect(plane.seen[1]!.body.calls).toEqual(named('b', 'c'));
  expect(plane.seen[2]).toMatchObject({ path: '/v1/calls/get', body: { call_id: 'c' } });
});

it('splits a batch that is too large, and refuses only the call that can never fit', async () => {
  const client = await given(done('a'), done('b'), done('d'));
  const calls = [600, 600, 901, 1].map((kib) => ({ tool: 'edit', args: 'x'.repeat(kib * 1024) }));
  const results = await client.batch(calls, context);
  expect(results.map((it) => it.error?.code ?? it.for_llm)).toEqual(['a', 'b', 'too_large', 'd']);
});

it('cancels the call when it is aborted', async () => {
  const client = await given(HANG, done('', error('cancelled')));
  const stop = new AbortController();
  const calling = client.call(named('a')[0]!, context, { signal: stop.signal });
  await once(plane.server, 'request');
  await new Promise((resolve) => setImmediate(resolve));
  stop.abort(new Error('enough'));
  await expect(calling).rejects.toThrow('enough');
  expect(plane.seen.at(-1)).toMatchObject({ path: '/v1/calls/cancel', body: { call_id: 'a' } });
});

it('reads every page of the tool list', async () => {
  const client = await given(
    { tools: [{ name: 'a' }], next_page_token: 'a' },
    { tools: [{ name: 'b' }] },
  );
  expect((await client.listTools(context)).map(({ name }) => name)).toEqual(['a', 'b']);
  expect(plane.seen[1]!.body.page_token).toBe('a');
});

it('names the option that is wrong', async () => {
  const url = 'http://127.0.0.1:1';
  await expect(connect({ key: 'key' })).rejects.toThrow('either url');
  await expect(connect({ key: 'key', url: 'nats://127.0.0.1' })).rejects.toThrow('url must');
  await expect(connect({ key: 'a\nb', url })).rejects.toThrow('key must');
  await expect(connect({ key: 'key', url, waitMs: 60_001 })).rejects.toThrow('waitMs must');
});
