import { randomBytes } from 'node:crypto';
import { truncate } from 'node:fs/promises';
import { describe, expect, it } from '@jest/globals';
import { Bench, keyOf } from '../testing/bench.ts';
import { formOf } from '../testing/fake-provider.ts';
import { FLAC, MP3, MP4, pdfOf, PNG } from '../testing/samples.ts';

const bench = new Bench();
const prompt = 'What is it?';
const GEMINI = 'POST /gemini/models/gemini-3.8-flash:generateContent';
const parts = [{ text: 'Hmm.', thought: true }, { text: 'A ' }, { text: 'fox' }];
const geminiSays = { json: { candidates: [{ finishReason: 'STOP', content: { parts } }] } };
const chatSays = { json: { choices: [{ message: { content: 'A fox' } }] } };

async function read(tool: string, bytes: Buffer | string) {
  await bench.workspace.write('file.txt', bytes);
  return bench.call(tool, { path: 'file.txt', prompt });
}

describe('read_image', () => {
  const data = PNG.toString('base64');

  it('streams a file of many chunks to Gemini', async () => {
    bench.giveKeys('gemini');
    bench.fake.on(GEMINI, geminiSays);
    const large = Buffer.concat([PNG, randomBytes(700_000)]);
    expect((await read('read_image', large)).forLlm).toBe('A fox');
    const inlineData = { mimeType: 'image/png', data: large.toString('base64') };
    expect(bench.fake.seen[0]!.json).toEqual({
      contents: [{ role: 'user', parts: [{ inlineData }, { text: prompt }] }],
    });
  });

  it('asks Anthropic, and knows its refusal', async () => {
    bench.giveKeys('anthropic');
    const content = [{ type: 'thinking' }, { type: 'text', text: 'A fox' }];
    bench.fake.on(
      'POST /anthropic/messages',
      { json: { content } },
      { json: { content, stop_reason: 'refusal' } },
    );
    expect((await read('read_image', PNG)).forLlm).toBe('A fox');
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data } };
    expect(bench.fake.seen[0]!.headers['x-api-key']).toBe(keyOf('anthropic'));
    expect(bench.fake.seen[0]!.json).toEqual({
      model: 'claude-sonnet-5-6',
      max_tokens: 8_192,
      messages: [{ role: 'user', content: [image, { type: 'text', text: prompt }] }],
    });
    expect((await read('read_image', PNG)).error?.message).toContain('it refused');
  });

  it.each([
    ['openrouter', '', 'google/gemini-3.8-flash'],
    ['dashscope', '/compatible-mode/v1', 'qwen3.6-plus'],
  ])('asks %s, and knows an error under 200', async (provider, prefix, model) => {
    bench.giveKeys(provider);
    const broke = { json: { error: { code: 402, message: 'no credit' } } };
    bench.fake.on(`POST /${provider}${prefix}/chat/completions`, chatSays, broke);
    expect((await read('read_image', PNG)).forLlm).toBe('A fox');
    const image = { type: 'image_url', image_url: { url: `data:image/png;base64,${data}` } };
    expect(bench.fake.seen[0]!.json).toEqual({
      model,
      messages: [{ role: 'user', content: [{ type: 'text', text: prompt }, image] }],
    });
    expect((await read('read_image', PNG)).error?.message).toContain('402 no credit');
  });

  const chatEnds = (finish_reason, more = {}) => ({
    choices: [{ message: { content: 'A fox' }, finish_reason, ...more }],
  });
  const said = [{ type: 'text', text: 'A fox' }];

  it.each([
    ['gemini', GEMINI, { candidates: [{ finishReason: 'MAX_TOKENS', content: { parts } }] }],
    ['anthropic', 'POST /anthropic/messages', { content: said, stop_reason: 'max_tokens' }],
    [
      'anthropic',
      'POST /anthropic/messages',
      { content: said, stop_reason: 'model_context_window_exceeded' },
    ],
    ['openrouter', 'POST /openrouter/chat/completions', chatEnds('length')],
    [
      'dashscope',
      'POST /dashscope/compatible-mode/v1/chat/completions',
      chatEnds('content_filter'),
    ],
  ])('says that an answer of %s was cut', async (provider, route, json) => {
    bench.giveKeys(provider);
    bench.fake.on(route, { json });
    expect(await read('read_image', PNG)).toMatchObject({
      forLlm: expect.stringMatching(/^A fox\n\[The answer is incomplete/),
      truncated: true,
    });
  });

  it('takes no half answer from a model that broke off', async () => {
    bench.giveKeys('openrouter');
    const json = chatEnds('error', { error: { code: 502, message: 'Provider disconnected' } });
    bench.fake.on('POST /openrouter/chat/completions', { json });
    expect((await read('read_image', PNG)).error?.message).toContain('502 Provider disconnected');
  });

  it('takes media_id for path, and a URL under the domain policy', async () => {
    bench.giveKeys('gemini');
    bench.fake.on(GEMINI, geminiSays).on('GET /fox', { body: PNG });
    await bench.workspace.write('a.png', PNG);
    const url = `${bench.fake.url}/fox`;
    expect((await bench.call('read_image', { media_id: 'a.png' })).forLlm).toBe('A fox');
    expect((await bench.call('read_image', { url })).forLlm).toBe('A fox');
    bench.set('web_fetch', { policy: 'allowlist' });
    expect((await bench.call('read_image', { url })).error?.message).toContain('not allowed');
  });

  it.each([
    [{}, 'exactly one'],
    [{ path: 'a.png', media_id: 'b.png' }, 'exactly one'],
    [{ path: 'missing.png' }, 'No file at missing.png'],
    [{ media_id: '../outside.png' }, 'outside'],
    [{ path: 'words.png' }, 'text/plain by its content'],
    [{ path: 'huge.png' }, 'the limit is 10 MiB'],
  ])('sends nothing for %j', async (args, reason) => {
    bench.giveKeys('gemini');
    await bench.workspace.write('words.png', 'private words');
    await bench.workspace.write('huge.png', PNG);
    await truncate(`${bench.workspace.root}/huge.png`, 10 * 1024 * 1024 + 1);
    expect((await bench.call('read_image', args)).error?.message).toContain(reason);
    expect(bench.fake.seen).toEqual([]);
  });
});

describe("Gemini's File API", () => {
  function serveFiles(state: string) {
    bench.giveKeys('gemini');
    bench.platform.providers.gemini.base_url = `${bench.fake.url}/v1beta`;
    const file = { name: 'files/f1', uri: 'https://files.test/f1' };
    const headers = { 'x-goog-upload-url': `${bench.fake.url}/target` };
    bench.fake
      .on('POST /upload/v1beta/files', { headers })
      .on('POST /target', { json: { file: { ...file, state: 'PROCESSING' } } })
      .on('GET /v1beta/files/f1', { json: { ...file, state, error: { message: 'bad codec' } } })
      .on(GEMINI.replace('/gemini/', '/v1beta/'), geminiSays);
  }

  it.each([
    ['read_video', MP4, 'video/mp4'],
    ['read_audio', MP3, 'audio/mpeg'],
  ])('serves %s, and keeps no file', async (tool, bytes, mimeType) => {
    serveFiles('ACTIVE');
    expect((await read(tool, bytes)).forLlm).toBe('A fox');
    const [start, upload, , question, removal] = bench.fake.seen;
    expect(start!.headers).toMatchObject({
      'x-goog-api-key': keyOf('gemini'),
      'x-goog-upload-protocol': 'resumable',
      'x-goog-upload-command': 'start',
      'x-goog-upload-header-content-length': String(bytes.length),
      'x-goog-upload-header-content-type': mimeType,
    });
    expect(upload).toMatchObject({
      bytes,
      headers: { 'x-goog-upload-command': 'upload, finalize' },
    });
    const fileData = { mimeType, fileUri: 'https://files.test/f1' };
    expect(question!.json.contents[0].parts).toEqual([{ fileData }, { text: prompt }]);
    expect(removal!.line).toBe('DELETE /v1beta/files/f1');
  });

  it('reports a file that fails processing', async () => {
    serveFiles('FAILED');
    expect((await read('read_video', MP4)).error?.message).toContain('bad codec');
    expect(bench.fake.lines.at(-1)).toBe('DELETE /v1beta/files/f1');
  });

  it('uploads only where the egress guard allows', async () => {
    serveFiles('ACTIVE');
    bench.platform.network.allow_private = [];
    expect((await read('read_video', MP4)).error?.message).toContain('loopback');
    expect(bench.fake.seen).toHaveLength(1);
  });
});

describe('read_audio', () => {
  it('gives MP3 to OpenAI as audio input', async () => {
    bench.giveKeys('openai');
    bench.fake.on('POST /openai/chat/completions', chatSays);
    expect((await read('read_audio', MP3)).forLlm).toBe('A fox');
    const audio = {
      type: 'input_audio',
      input_audio: { data: MP3.toString('base64'), format: 'mp3' },
    };
    expect(bench.fake.seen[0]!.json).toEqual({
      model: 'gpt-audio-1.5',
      modalities: ['text'],
      messages: [{ role: 'user', content: [{ type: 'text', text: prompt }, audio] }],
    });
  });

  it.each([
    ['openai', 'gpt-transcribe', {}],
    ['local', 'whisper-large', { providers: [{ provider: 'local', model: 'whisper-large' }] }],
  ])('has %s transcribe other formats', async (provider, model, settings) => {
    bench.giveKeys('openai');
    bench.set('read_audio', settings);
    bench.fake.on(`POST /${provider}/audio/transcriptions`, { json: { text: 'A fox' } });
    expect((await read('read_audio', FLAC)).forLlm).toBe(
      `A fox\n[${model} only transcribes, and did not see the prompt.]`,
    );
    const { file, ...fields } = Object.fromEntries(await formOf(bench.fake.seen[0]!)) as any;
    expect([fields, file.name]).toEqual([{ model, response_format: 'json' }, 'audio.flac']);
    expect(Buffer.from(await file.arrayBuffer())).toEqual(FLAC);
  });

  it.each([
    ['anthropic', 'claude-sonnet-5-6'],
    ['openrouter', 'openai/whisper'],
    ['openai', 'gpt-5'],
    ['local', 'llava'],
  ])('fails closed for %s with %s', async (provider, model) => {
    bench.giveKeys(provider);
    bench.set('read_audio', { providers: [{ provider, model }] });
    expect((await read('read_audio', MP3)).error?.message).toContain('unsupported route');
    expect(bench.fake.seen).toEqual([]);
  });
});

describe('read_document', () => {
  it('goes to a provider unless local_first is on', async () => {
    bench.giveKeys('gemini', 'anthropic');
    bench.fake.on('POST /anthropic/messages', {
      json: { content: [{ type: 'text', text: 'A fox' }] },
    });
    expect((await read('read_document', pdfOf('Long enough to be extracted'))).forLlm).toBe(
      'A fox',
    );
    const [gemini, anthropic] = bench.fake.seen;
    expect(gemini!.json.contents[0].parts[0].inlineData.mimeType).toBe('application/pdf');
    expect(anthropic!.json.messages[0].content[0].type).toBe('document');
  });

  it('needs no provider for text, and takes no recording', async () => {
    expect((await read('read_document', Buffer.from('\ufeffGrüße', 'utf16le'))).forLlm).toBe(
      'Grüße\n[It was read as utf-16le.]',
    );
    expect((await read('read_document', MP3)).error?.message).toContain('not a document');
  });
});
