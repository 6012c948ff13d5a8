import { afterEach, expect, it } from '@jest/globals';
import { runAgentLoop } from '#apps/agent-loop';
import { connect } from '#client';
import { eventually } from '#testing';
import { failure, useStage } from '../runs/stage.ts';
import { spawnAgent } from './agent-process.ts';
import { gate, startModel } from './scripted-model.ts';

const stage = useStage();
const stops: (() => unknown)[] = [];
afterEach(async () => {
  for (const stop of stops.splice(0)) await stop();
});

async function setUp(script: Parameters<typeof startModel>[0], config = {}) {
  const loops = await stage.tenant(config);
  const key = stage.plane.keys[loops.tenant]!.api_key;
  const model = await startModel(script);
  const client = await connect({ nats: stage.plane.nats, url: stage.plane.gateway.httpUrl, key });
  stops.push(model.stop);
  function work() {
    const notes: string[] = [];
    const stopping = new AbortController();
    const endpoint = { baseUrl: model.baseUrl, model: 'scripted' };
    const note = (text) => notes.push(text);
    const options = { plane: client, endpoint, say: note, note, signal: stopping.signal };
    const working = runAgentLoop({ ...options, leaseMs: 6_000 });
    stops.push(() => (stopping.abort(), working));
    return notes;
  }
  const ended = (state) =>
    eventually(async () => {
      const { items } = (await loops.admin('GET', '/runs?kind=subagent')).body;
      expect(items).toMatchObject([{ state }]);
      return items[0];
    });
  return { ...loops, key, model, client, work, ended };
}

it('chats, remembers, waits for a subagent of its own and outlives a failing model', async () => {
  const { key, model, as } = await setUp(({ prompt, results }) => {
    if (prompt === 'Break') return 400;
    if (prompt !== 'Delegate') return `Heard ${prompt}`;
    return results[0] ?? [['spawn', { task: 'Count', mode: 'sync', model: 'small' }]];
  });
  const chat = spawnAgent(stage.plane, key, model.baseUrl, ['--agent', 'main', '--session', 's']);
  stops.push(() => chat.kill());
  for (const line of ['Hello', 'Break', 'Delegate']) chat.type(line);
  chat.endInput();
  expect(await chat.exited).toBe(0);
  expect(chat.stdout).toMatch(/^Heard Hello\n.*Heard .*Count/s);
  expect(chat.stderr).toContain('status 400');
  expect(model.seen.map(({ body }) => body.model)).toEqual([
    'scripted',
    'scripted',
    'scripted',
    'small',
    'scripted',
  ]);
  expect(model.seen.at(-1)).toMatchObject({
    authorization: 'Bearer model-key',
    body: { messages: { 1: { content: 'Hello' } } },
  });
  const history = await as('main', { user_id: 'local' }).call('sessions_history', {
    session_key: 's',
  });
  expect(history.for_llm).toContain('Heard Hello');
});

it('stops at max_iterations', async () => {
  const { main, model, work, ended } = await setUp(
    ({ prompt }) => (prompt.startsWith('[') ? 'Pity' : [['datetime', {}]]),
    { subagents: { max_iterations: 3 } },
  );
  work();
  await main.call('spawn', { task: 'Loop' });
  expect((await ended('failed')).error).toContain('max_iterations (3)');
  expect(model.seen.filter(({ prompt }) => !prompt.startsWith('['))).toHaveLength(3);
});

it("shows the model a tool's image, and goes on without it if the model cannot see", async () => {
  const { main, model, client, work } = await setUp(({ prompt, results }) => {
    if (Array.isArray(prompt)) return 400;
    return results.length > 0 ? 'Sent' : [['send_file', { path: 'a.gif' }]];
  });
  await client.upload('a.gif', 'GIF89a', main.context);
  await client.appendSession({
    context: main.context,
    messages: [{ role: 'user', content: 'Hi' }],
  });
  const other = { ...main.context, session_key: 'other' };
  const args = { session_key: main.context.session_key, message: 'Send it' };
  expect(await client.call({ tool: 'sessions_send', args }, other)).toMatchObject({
    is_error: false,
  });
  work();
  await eventually(() => expect(model.seen).toHaveLength(3));
  expect(model.seen.slice(1).map(({ body }) => body.messages.at(-1))).toMatchObject([
    {
      role: 'user',
      content: { 1: { image_url: { url: `data:image/gif;base64,${btoa('GIF89a')}` } } },
    },
    { role: 'tool' },
  ]);
});

it('drops a run that is cancelled while the model thinks', async () => {
  const { main, model, work, ended } = await setUp(() => gate().opened.then(() => 'Never'));
  const notes = work();
  await main.call('spawn', { task: 'Think' });
  await eventually(() => expect(model.seen).toHaveLength(1));
  await main.call('spawn', { action: 'cancel', id: 'last' });
  await ended('cancelled');
  await eventually(() => expect(notes).toContain('The run was cancelled.'));
});

it('cancels a turn that is aborted, and frees its session', async () => {
  const { client, main } = await setUp(() => '');
  const aborting = new AbortController();
  const abort = async () => (aborting.abort(new Error('Enough')), 'Unheard');
  await expect(client.takeTurn(main.context, abort, { signal: aborting.signal })).rejects.toThrow(
    'Enough',
  );
  expect(await client.takeTurn(main.context, async ({ kind }) => kind)).toBe('turn');
});

it('offers a delivery again when its handler throws', async () => {
  const { client, main } = await setUp(() => '');
  await main.call('message', { message: 'Hi' });
  const stopping = new AbortController();
  const attempts: number[] = [];
  const send = ({ attempt }) => {
    if (attempts.push(attempt) === 1) throw new Error('The chat is down.');
    stopping.abort();
  };
  const working = client.workDeliveries(send, { signal: stopping.signal });
  await eventually(() => {
    stage.clock.advance(200);
    expect(attempts).toEqual([1, 2]);
  });
  await working;
});

it('gives up on a mistake that trying again would not mend', async () => {
  const { client } = await setUp(() => '');
  await expect(client.workRuns(async () => '', { agentIds: ['nobody'] })).rejects.toMatchObject(
    failure('unknown_agent', 'nobody').error,
  );
});
