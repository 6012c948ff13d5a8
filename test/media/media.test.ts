import fs from 'node:fs';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { ConfigCache } from '#config-cache';
import { Embeddings } from '#contracts';
import { mediaWorkersService } from '#services/media-workers';
import { supervisorService } from '#services/subagent-supervisor';
import { eventually, type Plane, startPlane } from '#testing';
import { workspaceOf } from '#tool-kit';
import { baseUrlsAt, keyOf } from '../../services/media-workers/src/testing/bench.ts';
import { FakeProvider, formOf } from '../../services/media-workers/src/testing/fake-provider.ts';
import { MP4, pdfOf, PNG } from '../../services/media-workers/src/testing/samples.ts';

const TOKEN = ['123456', 'made-up-token'].join(':');
const IMAGES = 'POST /openai/images/generations';
const TASKS = '/byteplus/contents/generations/tasks';
const telegram = (method: string) => `POST /telegram/bot${TOKEN}/${method}`;

let plane: Plane;
let fake: FakeProvider;
let worker: Awaited<ReturnType<Plane['spawn']>>;
const artist = (context = {}) => plane.as('acme', 'artist', context);
const seenAt = (line: string) => fake.seen.filter((request) => request.line === line);

// The workers run from the build, in a process of their own, as they do in production.
beforeAll(async () => {
  fake = await FakeProvider.start();
  const acme = {
    agents: { artist: {} },
    settings: { web_search: { provider_order: ['brave', 'exa'], exa: { enabled: false } } },
    secrets: {
      'tools.web.brave.api_key': keyOf('brave'),
      'providers.openai.api_key': keyOf('openai'),
      'providers.byteplus.api_key': keyOf('byteplus'),
      'channels.telegram.token': TOKEN,
    },
  };
  const config = {
    providers: baseUrlsAt(fake.url),
    network: { allow_private: ['127.0.0.1'] },
    tenants: {
      acme,
      other: { agents: { artist: {} } },
      full: { ...acme, quotas: { workspace_disk_mb: 1 } },
    },
  };
  plane = await startPlane({ config, services: [supervisorService] });
  worker = await plane.spawn(mediaWorkersService.name);
});
beforeEach(() => fake.reset());
afterAll(async () => {
  await plane?.stop();
  fake.stop();
});

it("searches with a tenant's own key and cache", async () => {
  const results = [{ title: 'Foxes', url: 'https://a.test/' }];
  fake.on('GET /brave/res/v1/web/search', { json: { web: { results } } });
  fake.on('POST /duckduckgo/html/', { status: 202 });
  expect((await artist().call('web_search', { query: 'fox' })).for_llm).toContain('1. Foxes');
  const other = await plane.as('other', 'artist').call('web_search', { query: 'fox' });
  expect(other.error.message).toMatch(/brave: no key[^]*duckduckgo: blocked/);
});

it('fetches a page and a PDF, and saves overflow where read_file finds it', async () => {
  const body = `<h1>Start</h1><p>${'word '.repeat(100)}finish`;
  fake.on('GET /page', { headers: { 'content-type': 'text/html' }, body });
  fake.on('GET /paper', { body: pdfOf('Findings') });
  const page = await artist().call('web_fetch', { url: `${fake.url}/page`, maxChars: 100 });
  expect(page).toMatchObject({ truncated: true, for_llm: expect.stringContaining('# Start') });
  expect((await artist().call('read_file', { path: page.structured.path })).for_llm).toContain(
    'finish',
  );
  expect((await artist().call('web_fetch', { url: `${fake.url}/paper` })).for_llm).toContain(
    'Findings',
  );
});

it('asks no provider for media that a full workspace could not keep', async () => {
  const { call } = plane.as('full', 'artist', { user_id: 'ann' });
  const snapshot = await plane.gateway.get(ConfigCache).snapshot('full');
  const { root } = workspaceOf(plane.env.TOOLPLANE_WORKSPACE_ROOT, snapshot, 'artist', 'ann');
  fs.mkdirSync(root, { recursive: true });
  fs.writeFileSync(`${root}/big`, Buffer.alloc(2 ** 20, 1));
  fake.on(IMAGES, { json: { data: [{ b64_json: PNG.toString('base64') }] } });
  for (const tool of ['create_image', 'create_audio', 'create_video', 'tts']) {
    const { error } = await call(tool, tool === 'tts' ? { text: 'a fox' } : { prompt: 'a fox' });
    expect([tool, error?.code]).toEqual([tool, 'quota_exceeded']);
  }
  expect(fake.seen).toEqual([]);

  fs.rmSync(`${root}/big`);
  expect((await call('create_image', { prompt: 'a fox' })).is_error).toBe(false);
});

it('says that a provider has done its work when the file cannot be saved', async () => {
  const { call } = artist({ user_id: 'blocked' });
  await call('write_file', { path: 'generated', content: 'in the way' });
  fake.on(IMAGES, { json: { data: [{ b64_json: PNG.toString('base64') }] } });
  const { error } = await call('create_image', { prompt: 'a fox' });
  expect(error.message).toMatch(/made by openai, which may charge for it, but it was not saved/);
});

it('removes a generated image when its call is undone', async () => {
  const { call, ask } = artist({ user_id: 'regretful' });
  fake.on(IMAGES, { json: { data: [{ b64_json: PNG.toString('base64') }] } });
  const { call_id, media } = await call('create_image', { prompt: 'a fox' });
  const { changes } = await ask('workspace.restore', { before_call_id: call_id });
  expect(changes.files).toEqual([{ path: media[0]!.path, change: 'deleted' }]);
});

it.each([
  ['telegram', ['create_forum_topic']],
  ['feishu', ['list_group_members']],
  ['lark', ['list_group_members']],
  ['slack', []],
])('lists the chat tools of %s only', async (channel, expected) => {
  const names = await artist({ channel }).names();
  expect(names.filter((name) => /forum|group_members/.test(name))).toEqual(expected);
});

describe('Telegram', () => {
  const inChat = () => artist({ channel: 'telegram', chat_id: '77' });
  const sent = { json: { ok: true, result: {} } };

  it('gets a generated image', async () => {
    fake.on(IMAGES, { json: { data: [{ b64_json: PNG.toString('base64') }] } });
    fake.on(telegram('sendDocument'), sent);
    expect((await inChat().call('create_image', { prompt: 'a fox' })).is_error).toBe(false);
    await eventually(() => expect(seenAt(telegram('sendDocument'))).toHaveLength(1));
    const form: any = Object.fromEntries(await formOf(seenAt(telegram('sendDocument'))[0]!));
    expect([form.chat_id, Buffer.from(await form.document.arrayBuffer())]).toEqual(['77', PNG]);
  });

  it("gets messages in order, through a flood wait, and without the tenant's secrets", async () => {
    const flood = {
      status: 429,
      json: { ok: false, error_code: 429, parameters: { retry_after: 1 } },
    };
    fake.on(telegram('sendMessage'), flood, sent);
    for (const message of [`one ${keyOf('openai')}`, 'two']) {
      expect(await inChat().call('message', { action: 'send', message })).toMatchObject({
        is_error: false,
      });
    }
    await eventually(() => expect(fake.seen).toHaveLength(3));
    expect(fake.seen.map(({ json }) => json.text)).toEqual([
      'one [REDACTED]',
      'one [REDACTED]',
      'two',
    ]);
  });
});

it('embeds over the bus, and reports usage and latency as metrics', async () => {
  const reply = { data: [{ index: 0, embedding: [0.5] }], usage: { prompt_tokens: 7 } };
  fake.on('POST /openai/embeddings', { json: reply });
  const request = { tenant: 'acme', provider: 'openai', model: 'small', texts: ['fox'] };
  const { vectors } = await plane.bus.request(Embeddings.embed, request);
  expect(Buffer.from(vectors[0]!, 'base64').readFloatLE()).toBe(0.5);
  const metrics = await (await fetch(`${worker.httpUrl}/metrics`)).text();
  expect(metrics).toMatch(/^toolplane_provider_tokens_total\{.*"embeddings".*"input".*\} 7$/m);
  expect(metrics).toMatch(/^toolplane_provider_duration\w*_count\{.*"embeddings".*"ok".*\} 1$/m);
});

describe('toolplane providers', () => {
  const providers = (...words: string[]) => plane.cli(['providers', '--tenant', 'acme', ...words]);

  it('shows the order and what is missing, without contacting anyone', async () => {
    const { status, stdout } = await providers();
    expect(stdout).toMatch(
      /brave +- +ready.*\n.*exa +- +disabled.*\n.*tavily.*tools\.web\.tavily\.api_key/,
    );
    expect([status, fake.seen]).toEqual([0, []]);
  });

  it('tests each provider once, and fails if one does', async () => {
    fake.on('GET /openai/models', { status: 401, json: { error: { message: keyOf('openai') } } });
    fake.on(telegram('getMe'), { json: { ok: true } });
    const { status, stdout } = await providers('openai', 'telegram', '--test', '--json');
    const rows = JSON.parse(stdout);
    expect(rows[0]).toMatchObject({ state: 'failed', detail: 'HTTP 401 [REDACTED]' });
    expect(rows.at(-1)).toMatchObject({ provider: 'telegram', state: 'ok' });
    expect([status, fake.seen.length]).toEqual([1, 2]);
  });
});

describe('a video job', () => {
  async function startVideo(call_id: string) {
    fake.on(`POST ${TASKS}`, { json: { id: 'v1' } });
    fake.on(`GET ${TASKS}/v1`, { json: { status: 'running' } });
    await artist().call('create_video', { prompt: 'waves' }, { call_id, wait_ms: 1 });
    await eventually(() => expect(fake.lines).toContain(`GET ${TASKS}/v1`));
  }

  it('is stopped by calls.cancel', async () => {
    await startVideo('cancelled');
    const result = await artist().ask('calls.cancel', { call_id: 'cancelled' });
    expect(result.error.code).toBe('cancelled');
    await eventually(() => expect(fake.lines.at(-1)).toBe(`DELETE ${TASKS}/v1`));
  });

  it.each(['SIGKILL', 'SIGTERM'] as const)(
    'is paid for once when %s ends its worker',
    async (signal) => {
      await startVideo(signal);
      await worker.kill(signal);
      const content = { video_url: `${fake.url}/video` };
      fake
        .on(`GET ${TASKS}/v1`, { json: { status: 'succeeded', content } })
        .on('GET /video', { body: MP4 });
      worker = await plane.spawn(mediaWorkersService.name);
      const result = await artist().ask('calls.get', { call_id: signal, wait_ms: 60_000 });
      expect(result).toMatchObject({ is_error: false, media: [{ mime_type: 'video/mp4' }] });
      expect(seenAt(`POST ${TASKS}`)).toHaveLength(1);
    },
  );
});
