import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { type ErrorCode, Fault } from '#contracts';
import { Database, migrate } from '#event-store';
import { startServers } from '#testing';
import { mediaSchema } from '../../media.schema.ts';
import { Bench, keyOf } from '../../testing/bench.ts';
import { MP4, PNG } from '../../testing/samples.ts';
import { JobStore } from './job-store.ts';

const bench = new Bench();
let servers: Awaited<ReturnType<typeof startServers>>;
let database: Database;

beforeAll(async () => {
  servers = await startServers();
  const settings = { url: servers.databaseUrl, poolSize: 2, preparedStatements: true };
  await migrate(settings, mediaSchema);
  database = await Database.open(settings, [mediaSchema]);
});
afterAll(async () => {
  await database?.close();
  await servers.stop();
});
beforeEach(() => {
  bench.uses.jobs = new JobStore(database);
  bench.fake.on('GET /video', { body: MP4 });
  bench.fake.on(MINIMAX, { json: { task_id: 7 } });
  bench.fake.on(GEMINI, { json: { id: 'g1', status: 'queued' } });
  bench.fake.on(BYTEPLUS, { json: { id: 'b1' } });
});

const MINIMAX = 'POST /minimax/v2/video_generation';
const MINIMAX_POLL = 'GET /minimax/v2/query/video_generation/7';
const GEMINI = 'POST /gemini/interactions';
const BYTEPLUS = 'POST /byteplus/contents/generations/tasks';
const BYTEPLUS_POLL = 'GET /byteplus/contents/generations/tasks/b1';

const text = { type: 'text', text: 'waves' };
const create = (args = {}, options = {}) =>
  bench.call('create_video', { prompt: 'waves', ...args }, options);
const bytePlusDone = () => ({
  json: { status: 'succeeded', content: { video_url: `${bench.fake.url}/video` } },
});
const submissions = () => bench.fake.lines.filter((line) => line.startsWith('POST'));

/** Runs a call until the provider gets this request, and aborts it there. */
function interruptAt(route: string, code: ErrorCode, recordId = randomUUID()) {
  const controller = new AbortController();
  bench.fake.on(route, () => {
    controller.abort(new Fault(code, 'Interrupted.'));
    return { hang: true };
  });
  return create({}, { recordId, signal: controller.signal });
}

describe('adapters', () => {
  it('MiniMax, from an image and through a passing outage', async () => {
    bench.giveKeys('minimax');
    await bench.workspace.write('start.jpg', PNG);
    const done = { status: 'succeeded', content: { url: `${bench.fake.url}/video` } };
    bench.fake.on(
      MINIMAX_POLL,
      { json: { task: { status: 'running' } } },
      { status: 502 },
      { json: { task: done } },
    );
    expect(await bench.savedBy(await create({ image_path: 'start.jpg' }))).toEqual(MP4);
    const url = `data:image/png;base64,${PNG.toString('base64')}`;
    expect(bench.fake.seen[0]!.json).toEqual({
      model: 'MiniMax-H3',
      content: [text, { type: 'image_url', image_url: { url }, role: 'first_frame' }],
      resolution: '2K',
      duration: 8,
      ratio: 'adaptive',
    });
    expect(bench.used).toEqual(['minimax 8000 media_ms']);
  });

  it.each([
    ['127.0.0.1', keyOf('gemini')],
    ['localhost', undefined],
  ])('Gemini, whose file at %s gets the key %s', async (host, key) => {
    bench.giveKeys('gemini');
    const uri = `${bench.fake.url.replace('127.0.0.1', host)}/video`;
    const steps = [
      { type: 'thought' },
      { type: 'model_output', content: [{ type: 'video', uri }] },
    ];
    bench.fake.on('GET /gemini/interactions/g1', { json: { status: 'completed', steps } });
    expect((await create({ duration: 4 })).media).toMatchObject([{ mime_type: 'video/mp4' }]);
    expect(bench.fake.seen[0]!.json).toEqual({
      model: 'gemini-omni-1.2-flash',
      input: [text],
      response_format: {
        type: 'video',
        aspect_ratio: '16:9',
        resolution: '720p',
        duration: '4s',
        delivery: 'uri',
      },
      background: true,
    });
    expect(bench.fake.seen[2]!.line).toBe('GET /video?alt=media');
    expect(bench.used).toEqual(['gemini 4000 media_ms']);
    expect(bench.fake.seen[2]!.headers['x-goog-api-key']).toBe(key);
  });

  it.each(['', ':download?alt=media'])('Gemini, once files/v1%s is active', async (ending) => {
    bench.giveKeys('gemini');
    const [state, download] = ['GET /gemini/files/v1', 'GET /gemini/files/v1:download'];
    const content = [{ type: 'video', uri: `${bench.fake.url}/gemini/files/v1${ending}` }];
    const steps = [{ type: 'model_output', content }];
    bench.fake
      .on('GET /gemini/interactions/g1', { json: { status: 'completed', steps } })
      .on(state, { json: { state: 'PROCESSING' } }, { json: { state: 'ACTIVE' } })
      .on(download, { body: MP4 });
    expect(await bench.savedBy(await create())).toEqual(MP4);
    expect(bench.fake.lines.slice(2)).toEqual([state, state, `${download}?alt=media`]);
  });

  it('move on from jobs that fail inside good replies', async () => {
    bench.giveKeys('minimax', 'gemini', 'byteplus');
    const error = { code: '1026', message: 'sensitive' };
    bench.fake.on(MINIMAX_POLL, { json: { task: { status: 'failed', error } } });
    bench.fake.on('GET /gemini/interactions/g1', { json: { status: 'completed', steps: [] } });
    bench.fake.on(BYTEPLUS_POLL, { json: { status: 'expired' } });
    expect((await create()).forLlm).toMatch(/minimax.*sensitive.*\n.*without a video\n.*expired/);
    expect(bench.fake.seen.at(-2)!.json).toEqual({
      model: 'dreamina-seedance-2-0-260128',
      content: [text],
      ratio: '16:9',
      resolution: '720p',
      duration: 8,
    });
  });
});

describe('a recorded job', () => {
  it('is resumed by the next host, without a second submission', async () => {
    bench.giveKeys('minimax', 'byteplus');
    bench.fake.on(MINIMAX, { status: 500 });
    const recordId = randomUUID();
    await interruptAt(BYTEPLUS_POLL, 'unavailable', recordId);
    bench.fake.on(BYTEPLUS_POLL, bytePlusDone());
    expect(await bench.savedBy(await create({}, { recordId }))).toEqual(MP4);
    expect(submissions()).toEqual([MINIMAX, BYTEPLUS]);
    expect(bench.fake.lines.join()).not.toContain('DELETE');
  });

  it('is not sent again when its host stopped during the submission', async () => {
    bench.giveKeys('minimax', 'byteplus');
    const recordId = randomUUID();
    await interruptAt(MINIMAX, 'unavailable', recordId);
    expect((await create({}, { recordId })).error?.code).toBe('outcome_unknown');
    expect(submissions()).toEqual([MINIMAX]);
  });

  it('is cancelled at the provider with its call', async () => {
    bench.giveKeys('byteplus');
    expect((await interruptAt(BYTEPLUS_POLL, 'cancelled')).error?.code).toBe('cancelled');
    expect(bench.fake.lines.at(-1)).toBe(BYTEPLUS_POLL.replace('GET', 'DELETE'));
  });

  it.each([{ status: 403 }, { body: 'Sorry' }, { hang: true }])(
    'is not paid for again when its download gives %j',
    async (reply) => {
      bench.giveKeys('minimax', 'byteplus');
      const done = { status: 'succeeded', content: { url: `${bench.fake.url}/video` } };
      bench.fake
        .on(MINIMAX_POLL, { json: { task: done } })
        .on('GET /video', { status: 503 }, reply);
      if (reply.hang) bench.set('create_video', { minimax: { timeout: 3 } });
      expect((await create()).forLlm).toMatch(/job 7, .*no other provider was tried/);
      expect(submissions()).toEqual([MINIMAX]);
    },
  );

  it('is not ordered elsewhere when its submission got no reply, unless it never left', async () => {
    bench.giveKeys('minimax', 'byteplus');
    bench.fake.on(MINIMAX, () => Promise.reject(new Error('Hangs up')));
    expect((await create()).error?.code).toBe('outcome_unknown');
    expect(submissions()).toEqual([MINIMAX]);
    bench.platform.providers.minimax.base_url = 'http://127.0.0.1:1';
    bench.fake.on(BYTEPLUS_POLL, bytePlusDone());
    expect(await bench.savedBy(await create())).toEqual(MP4);
  });

  it('is not ordered elsewhere when it succeeded without an address', async () => {
    bench.giveKeys('minimax', 'byteplus');
    bench.fake.on(MINIMAX_POLL, { json: { task: { status: 'succeeded' } } });
    expect((await create()).forLlm).toContain('no other provider was tried');
    expect(submissions()).toEqual([MINIMAX]);
  });

  it('is not ordered elsewhere while it may still be running', async () => {
    bench.giveKeys('minimax', 'byteplus');
    bench.fake.on(MINIMAX_POLL, { status: 401 });
    expect((await create()).forLlm).toContain('no other provider was tried');
    expect(submissions()).toEqual([MINIMAX]);
  });
});
