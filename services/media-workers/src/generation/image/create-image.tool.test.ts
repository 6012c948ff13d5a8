import { describe, expect, it } from '@jest/globals';
import { Bench, keyOf } from '../../testing/bench.ts';
import { JPEG, PNG } from '../../testing/samples.ts';

const bench = new Bench();
const prompt = 'a fox';
const base64 = PNG.toString('base64');
const create = (args = {}) => bench.call('create_image', { prompt, aspect_ratio: '16:9', ...args });

const ROUTES = {
  openai: 'POST /openai/images/generations',
  gemini: 'POST /gemini/models/gemini-nano-banana-2.1:generateContent',
  minimax: 'POST /minimax/v1/image_generation',
  dashscope: 'POST /dashscope/api/v1/services/aigc/multimodal-generation/generation',
  byteplus: 'POST /byteplus/images/generations',
};
type Provider = keyof typeof ROUTES;

const geminiParts = (...parts: object[]) => ({ candidates: [{ content: { parts } }] });
const dashScopeReply = () => ({
  output: { choices: [{ message: { content: [{ image: `${bench.fake.url}/result` }] } }] },
});

const EXCHANGES: Record<Provider, { request: object; reply: () => object }> = {
  openai: {
    request: { model: 'gpt-image-2.6-flare', prompt, n: 1, size: '1536x864' },
    reply: () => ({ data: [{ b64_json: base64 }] }),
  },
  gemini: {
    request: {
      contents: [{ parts: [{ text: prompt }] }],
      generationConfig: {
        responseModalities: ['TEXT', 'IMAGE'],
        imageConfig: { aspectRatio: '16:9', imageSize: '1K' },
      },
    },
    reply: () =>
      geminiParts(
        { thought: true, inlineData: { data: JPEG.toString('base64') } },
        { inlineData: { mimeType: 'image/webp', data: base64 } },
      ),
  },
  minimax: {
    request: { model: 'image-01', prompt, aspect_ratio: '16:9', n: 1, response_format: 'base64' },
    reply: () => ({ data: { image_base64: [base64] }, base_resp: { status_code: 0 } }),
  },
  dashscope: {
    request: {
      model: 'wan2.6-t2i',
      input: { messages: [{ role: 'user', content: [{ text: prompt }] }] },
      parameters: { size: '1696*960', n: 1 },
    },
    reply: dashScopeReply,
  },
  byteplus: {
    request: {
      model: 'seedream-5-0-260128',
      prompt,
      size: '2560x1440',
      response_format: 'b64_json',
      watermark: false,
    },
    reply: () => ({ data: [{ b64_json: base64 }] }),
  },
};
const providers = Object.keys(ROUTES) as Provider[];

it.each(providers)('speaks to %s', async (provider) => {
  bench.giveKeys(provider);
  bench.fake.on(ROUTES[provider], { json: EXCHANGES[provider].reply() });
  bench.fake.on('GET /result', { body: PNG });
  const result = await create();
  const [{ json, headers }, download] = bench.fake.seen as any[];
  expect(json).toEqual(EXCHANGES[provider].request);
  expect(headers['x-goog-api-key'] ?? headers.authorization.slice(7)).toBe(keyOf(provider));
  expect(download?.headers.authorization).toBeUndefined();
  expect(result.media).toMatchObject([{ mime_type: 'image/png', size: PNG.length }]);
  expect(await bench.savedBy(result)).toEqual(PNG);
});

it.each<[Provider, object, string]>([
  ['openai', { data: [{ b64_json: btoa('<html>Sorry</html>') }] }, 'text/plain instead of image'],
  ['gemini', { promptFeedback: { blockReason: 'SAFETY' } }, 'it refused: SAFETY'],
  ['gemini', { candidates: [{ finishReason: 'NO_IMAGE' }] }, 'it refused: NO_IMAGE'],
  ['gemini', geminiParts({ text: 'I cannot.' }), 'no image. I cannot.'],
  ['minimax', { base_resp: { status_code: 1008, status_msg: 'no balance' } }, '1008 no balance'],
  ['minimax', { data: { image_base64: [] }, base_resp: { status_code: 0 } }, 'no image'],
  ['dashscope', { code: 'DataInspectionFailed', message: 'unsafe' }, 'DataInspectionFailed unsafe'],
  ['byteplus', { data: [{ error: { code: 'Sensitive', message: 'no' } }] }, 'Sensitive no'],
])('sees through a 200 from %s: %j', async (provider, json, reason) => {
  bench.giveKeys(provider);
  bench.fake.on(ROUTES[provider], { json });
  expect((await create()).error?.message).toContain(reason);
  expect(await bench.workspace.stat('generated')).toBeUndefined();
});

it("puts a reply's URL through the egress guard", async () => {
  bench.giveKeys('dashscope');
  bench.platform.network.allow_private = [];
  bench.fake.on(ROUTES.dashscope, { json: dashScopeReply() });
  expect((await create()).error?.message).toContain('loopback');
  expect(bench.fake.lines).toEqual([ROUTES.dashscope]);
});

it('pays for no second image when the first cannot be downloaded', async () => {
  bench.giveKeys('dashscope', 'byteplus');
  bench.fake.on(ROUTES.dashscope, { json: dashScopeReply() });
  bench.fake.on('GET /result', { status: 502 }, { body: PNG }, { status: 404 });
  expect(await bench.savedBy(await create())).toEqual(PNG);
  expect((await create()).forLlm).toContain('no other provider was tried');
  expect(bench.fake.lines).not.toContain(ROUTES.byteplus);
});

it('names a file by its content and true type', async () => {
  bench.giveKeys('openai');
  bench.fake.on(ROUTES.openai, { json: { data: [{ b64_json: JPEG.toString('base64') }] } });
  const [first, second] = [await create(), await create({ prompt: 'other' })];
  expect(first.forLlm).toMatch(/^MEDIA:generated\/[\da-f]{16}\.jpg\n/);
  expect(second.media).toEqual(first.media);
  const hinted = await create({ filename_hint: '../../My Fox.png' });
  expect(hinted.media![0]!.path).toMatch(/^generated\/my-fox-[\da-f]{16}\.jpg$/);
});

describe('settings', () => {
  it('follow the default order', async () => {
    bench.giveKeys(...providers);
    await create();
    expect(bench.fake.lines).toEqual(Object.values(ROUTES));
  });

  it('can list the whole chain, with models and parameters', async () => {
    bench.giveKeys(...providers);
    const dashscope = { provider: 'dashscope', model: 'next', params: { parameters: { seed: 1 } } };
    bench.set('create_image', { providers: [dashscope, { provider: 'edge' }] });
    expect((await create()).error?.message).toContain('edge: it has no adapter for create_image');
    expect(bench.fake.seen).toMatchObject([
      { json: { model: 'next', parameters: { n: 1, seed: 1 } } },
    ]);
  });
});
