// What every client must do, in any language and on either transport.
import { expect } from '@jest/globals';
import { eventually } from '#testing';
import type { Asking } from './drivers.ts';
import { type FaultProxy, SHED } from './fault-proxy.ts';
import { ASK_NAME, DRAW, mark, PNG, type Stage, TRACEPARENT } from './stage.ts';

/** A client. Its methods are the driver's, and are given the scene's context. */
type Client = (method: string, params?: object) => Asking;

export interface Scene {
  stage: Stage;
  proxy: FaultProxy;
  context: { agent_id: string; user_id: string; session_key: string };
  connect: (options?: object) => Promise<Client>;
  /** Gives the scene an agent of its own. */
  takeAgent: () => string[];
  marks: (file?: string) => Promise<string>;
}

const DONE = { state: 'finished', is_error: false };
const LONG_WAIT = { tool: 'wait', args: { timeMs: 300_000 } };
/** Notices silence soon, and outlasts a slow machine by trying often. */
const HASTY = { wait_ms: 100, timeout_ms: 1_000 };
const THRICE = { retry: { attempts_max: 3, pause_ms: 1 } };
const CHAT = { channel: 'chat', chat_id: '7' };

const failure = (code: string) => ({ state: 'finished', is_error: true, error: { code } });
const base64 = (content: string | Buffer) => Buffer.from(content).toString('base64');
const idsIn = (requests: { body: any }[]) => new Set(requests.map(({ body }) => body.call_id));

const hears = (asking: Asking, event: string, index = 0) =>
  eventually(() => {
    expect(asking.heard(event).length).toBeGreaterThan(index);
    return asking.heard(event)[index];
  });

const endsAs = (stage: Stage, call_id: string, expected: object) =>
  eventually(async () => expect(await stage.ask('calls.get', { call_id })).toMatchObject(expected));

async function stopWorker(worker: Asking) {
  await worker.abort();
  await worker.catch((error) => expect(error).toMatchObject({ code: 'aborted' }));
}

/** Has the scene's agent start a subagent. It gives a way to ask what became of that. */
async function queueRun({ stage, context }: Scene) {
  const spawn = (args: object) => stage.ask('tools.call', { tool: 'spawn', args, context });
  expect(await spawn({ task: 'Count.' })).toMatchObject(DONE);
  return async () => (await spawn({ action: 'list' })).for_llm;
}

export const SCENARIOS: Record<string, (scene: Scene) => Promise<void>> = {
  async 'ids: each call gets its own, and a given one runs once'({ connect, context, marks }) {
    const client = await connect();
    const first = await client('call', { call: mark() });
    expect((await client('call', { call: mark() })).call_id).not.toBe(first.call_id);
    const call = { ...mark(), call_id: context.user_id };
    expect(await client('call', { call })).toMatchObject({ ...DONE, replayed: false });
    expect(await client('call', { call })).toMatchObject({ ...DONE, replayed: true });
    const other = { ...mark('other'), call_id: call.call_id };
    expect(await client('call', { call: other })).toMatchObject(failure('conflict'));
    expect(await marks()).toBe('###');
  },

  async 'keys: a tenant sees only its own, and a wrong key is not retried'(scene) {
    const { connect, stage, proxy } = scene;
    const master = await connect({ key: stage.plane.masterKey, tenant: 'acme' });
    const { call_id } = await master('call', { call: mark(), traceparent: TRACEPARENT });
    expect(proxy.sent('tools.call')[0]!.headers.traceparent).toBe(TRACEPARENT);
    const other = await connect({ key: stage.plane.keys.other!.api_key });
    await expect(other('get_call', { call_id })).rejects.toMatchObject({ code: 'not_found' });
    const wrong = await connect({ key: 'wrong' });
    expect(await wrong('call', { call: mark() })).toMatchObject(failure('unauthenticated'));
    await expect(wrong('list_tools')).rejects.toMatchObject({ code: 'unauthenticated' });
    expect([proxy.sent('tools.call').length, await scene.marks()]).toEqual([2, '#']);
  },

  async 'policy: lists, checks, and gives a refusal as a result'({ connect, proxy }) {
    const client = await connect();
    const names = (await client('list_tools')).map(({ name }) => name);
    expect([names.includes('write_file'), names.includes('edit')]).toEqual([true, false]);
    expect((await client('check', { call: mark('held/a') })).verdict).toBe('ask');
    expect(await client('call', { call: { tool: 'edit' } })).toMatchObject(failure('denied'));
    expect(proxy.sent('tools.call')).toHaveLength(1);
  },

  async 'retries: a lost request, a lost reply and overload run the tool once'(scene) {
    const { connect, proxy, marks } = scene;
    proxy.plan('tools.call', 'lost request', 'overloaded', 'lost reply', 'overloaded');
    expect(await (await connect(HASTY))('call', { call: mark() })).toMatchObject(DONE);
    expect(proxy.sent('tools.call').length).toBeGreaterThanOrEqual(5);
    expect([idsIn(proxy.sent('tools.call')).size, await marks()]).toEqual([1, '#']);
  },

  async 'retries: end as overloaded, in the words of the plane'({ connect, proxy, marks }) {
    proxy.plan('tools.call', ...Array(9).fill('overloaded'));
    const result = await (await connect(THRICE))('call', { call: mark() });
    expect(result).toMatchObject({ ...failure('overloaded'), for_llm: SHED.message });
    expect([proxy.sent('tools.call').length, await marks()]).toEqual([3, '']);
  },

  async 'retries: giving up never says that a call which was sent before did not run'(scene) {
    const { connect, proxy, context } = scene;
    const client = await connect(THRICE);
    const calls = [1, 2].map((index) => ({ ...mark(), call_id: `${context.user_id}-${index}` }));
    expect(await client('batch', { calls })).toMatchObject([DONE, DONE]);
    for (const it of ['tools.call', 'tools.batch']) proxy.plan(it, ...Array(3).fill('overloaded'));
    const shed = [await client('call', { call: calls[0] }), ...(await client('batch', { calls }))];
    expect(shed).toMatchObject(Array(3).fill(failure('outcome_unknown')));
    proxy.refuse();
    expect((await client('call', { call: calls[0] })).for_llm).toContain('it may have run');
  },

  async 'retries: a refused connection is unavailable, since nothing was sent'(scene) {
    const client = await scene.connect(THRICE);
    scene.proxy.refuse();
    expect(await client('call', { call: mark() })).toMatchObject(failure('unavailable'));
    await expect(client('list_tools')).rejects.toMatchObject({ code: 'unavailable' });
    expect(await scene.marks()).toBe('');
  },

  async 'outcome_unknown: follows a lost reply, whatever is refused later'(scene) {
    const { connect, proxy, stage, marks } = scene;
    proxy.plan('tools.call', 'lost reply', 'overloaded', 'overloaded');
    const result = await (await connect({ ...HASTY, ...THRICE }))('call', { call: mark() });
    expect(result).toMatchObject(failure('outcome_unknown'));
    await endsAs(stage, result.call_id, DONE);
    expect(await (await connect())('get_call', { call_id: result.call_id })).toMatchObject(DONE);
    expect(await marks()).toBe('#');
  },

  async 'outcome_unknown: follows a call that was last seen under way'({ connect, proxy }) {
    proxy.plan('calls.get', ...Array(9).fill('overloaded'));
    const client = await connect({ wait_ms: 0, ...THRICE });
    const result = await client('call', { call: mark('held/a'), wait_for_approval: true });
    expect(result).toMatchObject(failure('outcome_unknown'));
  },

  async 'waiting: goes on through running, and through a cut line'({ connect, proxy }) {
    const client = await connect(HASTY);
    const calling = client('call', { call: LONG_WAIT });
    const { state, call_id } = await hears(calling, 'pending');
    expect(state).toBe('running');
    proxy.cut();
    await hears(calling, 'pending', calling.heard('pending').length + 1);
    await client('cancel_call', { call_id });
    expect(await calling).toMatchObject({ ...failure('cancelled'), call_id });
  },

  async 'approvals: a held call comes back, and carries on under its id'(scene) {
    const client = await scene.connect();
    const held = await client('call', { call: mark('held/a') });
    expect([held.state, await scene.marks('held/a')]).toEqual(['awaiting_approval', '']);
    await scene.stage.rule('approve', held.call_id);
    const call = { ...mark('held/a'), call_id: held.call_id };
    expect(await client('call', { call, wait_for_approval: true })).toMatchObject(DONE);
    expect(await scene.marks('held/a')).toBe('#');
  },

  async 'approvals: waiting is one long request, and ends with the ruling'(scene) {
    const { connect, proxy, stage } = scene;
    const client = await connect({ wait_ms: 60_000 });
    const calling = client('call', { call: mark('held/a'), wait_for_approval: true });
    const { call_id, approval } = await hears(calling, 'pending');
    expect(approval.reason).toContain('held');
    await eventually(() => expect(proxy.sent('calls.get')).not.toEqual([]));
    await stage.rule('reject', call_id);
    expect(await calling).toMatchObject(failure('denied'));
    const requests = [...proxy.sent('tools.call'), ...proxy.sent('calls.get')];
    expect(requests.map(({ body }) => body.wait_ms)).toEqual([60_000, 60_000]);
    expect(await scene.marks('held/a')).toBe('');
  },

  async 'questions: go to the handler, or come back to be answered'({ connect, proxy }) {
    const client = await connect(HASTY);
    proxy.plan('calls.answer', 'lost reply');
    const call = { tool: ASK_NAME };
    const calling = client('call', { call, answer: { content: { name: 'Ada' } } });
    expect((await calling).for_llm).toContain('"name":"Ada"');
    expect(calling.heard('input')[0]).toMatchObject({ schema: { required: ['name'] } });

    const { state, call_id, input } = await client('call', { call });
    expect(state).toBe('awaiting_input');
    const answer = { action: 'decline', input_id: input.input_id };
    await client('answer_call', { call_id, answer });
    await eventually(async () =>
      expect((await client('get_call', { call_id })).for_llm).toContain('"decline"'),
    );
  },

  async 'batches: keep their order through a failure, a wait and a lost reply'(scene) {
    scene.proxy.plan('tools.batch', 'lost reply');
    const read = { tool: 'read_file', args: '{"path":"marks"}' };
    const calls = [mark(), { tool: 'wait', args: { timeMs: 300 } }, { tool: 'edit' }, mark(), read];
    const results = await (await scene.connect(HASTY))('batch', { calls });
    expect(results).toMatchObject([DONE, DONE, failure('denied'), DONE, { for_llm: '##' }]);
  },

  async 'batches: stop at a held call, and carry on'({ connect, stage, context, marks }) {
    const client = await connect();
    const calls = [mark(), mark('held/a'), mark()].map((call, index) => ({
      ...call,
      call_id: `${context.user_id}-${index}`,
    }));
    const states = (await client('batch', { calls })).map(({ state }) => state);
    expect(states).toEqual(['finished', 'awaiting_approval', 'not_started']);
    await stage.rule('approve', calls[1]!.call_id);
    const results = await client('batch', { calls, wait_for_approval: true });
    expect(results).toMatchObject([DONE, DONE, DONE]);
    expect([await marks(), await marks('held/a')]).toEqual(['##', '#']);
  },

  async 'batches: go in parts, and only a call that can never fit fails'({ connect }) {
    const calls = [500, 500, 901, 1].map((kib) => ({
      tool: 'edit',
      args: { padding: 'x '.repeat(kib * 512) },
    }));
    const results = await (await connect())('batch', { calls });
    expect(results).toMatchObject(['denied', 'denied', 'too_large', 'denied'].map(failure));
  },

  async 'cancelling: an abort ends a running call'({ connect, stage }) {
    const calling = (await connect({ wait_ms: 100 }))('call', { call: LONG_WAIT });
    const { call_id } = await hears(calling, 'pending');
    await endsAs(stage, call_id, { state: 'running' });
    await calling.abort();
    await expect(calling).rejects.toMatchObject({ code: 'aborted' });
    await endsAs(stage, call_id, failure('cancelled'));
  },

  async 'cancelling: an abort ends a held batch, whose later calls never run'(scene) {
    const calls = [mark('held/a'), mark()];
    const client = await scene.connect({ wait_ms: 100 });
    const calling = client('batch', { calls, wait_for_approval: true });
    const { call_id } = await hears(calling, 'pending');
    await endsAs(scene.stage, call_id, { state: 'awaiting_approval' });
    await calling.abort();
    await expect(calling).rejects.toMatchObject({ code: 'aborted' });
    await endsAs(scene.stage, call_id, failure('cancelled'));
    expect([await scene.marks('held/a'), await scene.marks()]).toEqual(['', '']);
  },

  async 'files: any bytes and any name make the round trip, for one user'(scene) {
    const { connect, proxy, stage } = scene;
    const client = await connect();
    const path = 'in/año 50%?#&.bin';
    const bytes = Buffer.from(Array.from({ length: 70_000 }, (_, index) => index % 256));
    proxy.plan('files', 'lost reply', 'none', 'overloaded', 'lost request');
    const uploaded = await client('upload', { path, base64: base64(bytes) });
    expect(uploaded).toMatchObject({ path, size: bytes.length });
    expect(await client('download', { path })).toBe(base64(bytes));
    const stranger = client('download', { path, context: stage.newContext() });
    await expect(stranger).rejects.toMatchObject({ code: 'not_found' });

    const before = proxy.sent('files').length;
    const outside = client('download', { path: '../tools/list' });
    await expect(outside).rejects.toMatchObject({ code: 'bad_request' });
    expect(proxy.sent('files')).toHaveLength(before);
  },

  async 'files: images are fetched, and those left out are named'({ connect }) {
    const client = await connect();
    const result = await client('call', { call: { tool: DRAW } });
    const [image] = result.media;
    expect(await client('images', { result })).toEqual({
      text: result.for_llm,
      images: [{ path: image.path, mime_type: 'image/png', data: PNG }],
    });
    await client('upload', { path: 'fake.png', base64: base64('Only text.') });
    const media = [
      { ...image, path: 'fake.png' },
      { ...image, path: 'gone.png' },
      { ...image, size: 3_750_001 },
      { ...image, mime_type: 'audio/wav' },
      ...Array.from({ length: 9 }, () => ({ ...image, mime_type: 'image/jpeg' })),
    ];
    const { text, images } = await client('images', { result: { ...result, media } });
    expect(images.map(({ mime_type }) => mime_type)).toEqual(Array(8).fill('image/png'));
    const named = [...text.matchAll(/^\[The image (\S+) is not shown: /gm)].map(([, it]) => it);
    expect(named).toEqual(['fake.png', 'gone.png', image.path, image.path]);
  },

  async 'files: a call is undone once, though the reply is lost'({ connect, proxy, marks }) {
    const client = await connect(HASTY);
    await client('call', { call: mark() });
    const { call_id } = await client('call', { call: mark() });
    expect((await client('list_checkpoints'))[0].call_id).toBe(call_id);
    proxy.plan('workspace.restore', 'lost reply');
    const restoration = await client('restore', { before_call_id: call_id });
    expect(restoration).toMatchObject({ state: 'finished', changes: { count: 1 } });
    expect([idsIn(proxy.sent('workspace.restore')).size, await marks()]).toEqual([1, '#']);
  },

  async 'sessions: an append is retried only if it has an id'({ connect, proxy, context }) {
    const client = await connect(HASTY);
    const request = { context, messages: [{ role: 'user', content: 'Hello.' }] };
    proxy.plan('sessions.append', 'lost request', 'lost reply');
    const once = client('append_session', { request });
    await expect(once).rejects.toMatchObject({ code: 'unavailable' });
    const appended = await client('append_session', { request: { ...request, append_id: 'a' } });
    expect(appended.message_count).toBe(1);
  },

  async 'runs: a worker reports its result, though a report is lost'(scene) {
    const agent_ids = scene.takeAgent();
    const listed = await queueRun(scene);
    scene.proxy.plan('runs.claim', 'overloaded');
    scene.proxy.plan('runs.finish', 'overloaded', 'lost reply');
    const client = await scene.connect({ timeout_ms: 3_000 });
    const worker = client('work_runs', { agent_ids, outcome: { result: 'Forty-two.' } });
    expect(await hears(worker, 'run')).toMatchObject({ kind: 'subagent', attempt: 1 });
    const report = await hears(worker, 'run', 1);
    expect(report).toMatchObject({ kind: 'result', message: expect.stringContaining('Forty-two') });
    await stopWorker(worker);
    expect([worker.heard('run').length, await listed()]).toEqual([
      2,
      expect.stringContaining('completed'),
    ]);
  },

  async 'runs: a worker renews its lease, and hears that its run was cancelled'(scene) {
    const agent_ids = scene.takeAgent();
    await queueRun(scene);
    const worker = (await scene.connect())('work_runs', { agent_ids, outcome: {} });
    const { run_id } = await hears(worker, 'run');
    await scene.stage.ask('runs.cancel', { run_id });
    await worker.abort();
    await hears(worker, 'lost');
    expect(scene.proxy.sent('runs.renew')[0]!.body.run_id).toBe(run_id);
    expect(scene.proxy.sent('runs.finish').filter(({ body }) => body.run_id === run_id)).toEqual(
      [],
    );
  },

  async 'runs: a turn waits for its session, and an abort or an error frees it'(scene) {
    const { connect, proxy } = scene;
    const client = await connect();
    const first = client('take_turn', { outcome: {} });
    await hears(first, 'run');
    const second = client('take_turn', { outcome: { error: 'It broke.' } });
    await eventually(() => expect(proxy.sent('runs.begin').length).toBeGreaterThan(2));
    expect(second.heard('run')).toEqual([]);
    await first.abort();
    await expect(first).rejects.toMatchObject({ code: 'aborted' });
    await expect(second).rejects.toThrow('It broke.');
    expect(await client('take_turn', { outcome: { result: 'Done.' } })).toBe('Done.');
  },

  async 'runs: a worker gives up on a wrong key'({ connect }) {
    const worker = (await connect({ key: 'wrong' }))('work_runs', { agent_ids: [], outcome: {} });
    await expect(worker).rejects.toMatchObject({ code: 'unauthenticated' });
  },

  async 'deliveries: one that fails is offered again, and then acknowledged'(scene) {
    const { connect, proxy, stage } = scene;
    const agent_ids = scene.takeAgent();
    const context = { ...scene.context, ...CHAT };
    const message = { tool: 'message', args: { message: 'Hello.' }, context };
    expect(await stage.ask('tools.call', message)).toMatchObject(DONE);
    proxy.plan('deliveries.ack', 'none', 'overloaded');
    const work = { agent_ids, channels: [CHAT.channel], failures: 1 };
    const worker = (await connect())('work_deliveries', work);
    await hears(worker, 'delivery', 1);
    await eventually(() => expect(proxy.sent('deliveries.ack')).toHaveLength(3));
    await stopWorker(worker);
    expect(worker.heard('delivery')).toMatchObject(
      [1, 2].map((attempt) => ({ ...CHAT, text: 'Hello.', attempt })),
    );
    const failed = proxy.sent('deliveries.ack').map(({ body }) => Boolean(body.error));
    expect(failed).toEqual([true, false, false]);
  },
};

/** All clients play this at once, since it takes the plane's only gateway away. */
export async function outliveGateway(scenes: Scene[], replaceGateway: () => Promise<void>) {
  const plays = await Promise.all(
    scenes.map(async (scene) => {
      const client = await scene.connect({ wait_ms: 500, timeout_ms: 1_000 });
      const running = client('call', { call: LONG_WAIT });
      const held = client('call', { call: mark('held/a'), wait_for_approval: true });
      const [started, waiting] = [await hears(running, 'pending'), await hears(held, 'pending')];
      await endsAs(scene.stage, started.call_id, { state: 'running' });
      await endsAs(scene.stage, waiting.call_id, { state: 'awaiting_approval' });
      return { scene, client, running, held, heldId: waiting.call_id };
    }),
  );
  await replaceGateway();
  const endings = plays.map(async ({ scene, client, running, held, heldId }) => {
    await scene.stage.rule('approve', heldId);
    expect([await held, await scene.marks('held/a')]).toMatchObject([DONE, '#']);
    const lost = await running;
    expect(lost).toMatchObject(failure('outcome_unknown'));
    expect(await client('get_call', { call_id: lost.call_id })).toMatchObject({
      error: lost.error,
    });
  });
  await Promise.all(endings);
}
