import type { IncomingMessage } from 'node:http';
import { afterEach, describe, expect, it } from '@jest/globals';
import { type WebSocket, WebSocketServer } from 'ws';
import { Bench, keyOf } from '../../testing/bench.ts';
import { MP3 } from '../../testing/samples.ts';
import { defaultSpeechModel } from './openai-speech.adapter.ts';

const bench = new Bench();
const speak = (args = {}) => bench.call('tts', { text: 'Hello', ...args });
afterEach(() => void bench.fake.server.removeAllListeners('upgrade'));

function serveSockets(answer: (message: string, socket: WebSocket) => void) {
  const heard = { requests: [] as IncomingMessage[], messages: [] as string[] };
  new WebSocketServer({ server: bench.fake.server }).on('connection', (socket, request) => {
    heard.requests.push(request);
    socket.on('message', (data: Buffer) => {
      heard.messages.push(data.toString());
      answer(data.toString(), socket);
    });
  });
  return heard;
}

describe('voices', () => {
  const settings = { primary: 'elevenlabs', default_voice_id: 'house', default_model: 'm1' };
  const agent = { tts_voice_id: 'own', tts_model_id: 'm2' };

  it.each([
    [{ default_voice_id: 'house' }, {}, {}, 'house', 'eleven_flash_v2_5'],
    [settings, {}, {}, 'house', 'm1'],
    [settings, agent, {}, 'own', 'm2'],
    [settings, agent, { voice: 'a?b', model: 'm3' }, 'a%3Fb', 'm3'],
  ])('settings %j, agent %j, call %j', async (tenant, own, args, voice, model) => {
    bench.giveKeys('elevenlabs');
    bench.set('tts', tenant);
    bench.config.agents.agent = own;
    const route = `POST /elevenlabs/text-to-speech/${voice}`;
    bench.fake.on(route, { body: MP3 });
    expect((await speak(args)).forLlm).toMatch(/^MEDIA:tts\/[\da-f]{16}\.mp3/);
    expect(bench.fake.lines).toEqual([`${route}?output_format=mp3_44100_128`]);
    expect(bench.fake.seen[0]!.json).toEqual({ text: 'Hello', model_id: model });
  });

  it.each([
    [['cloned', 'premade', 'professional', 'generated'], 'professional'],
    [['cloned', 'premade'], 'premade'],
    [['cloned'], 'cloned'],
  ])('of an ElevenLabs account with %j give %s', async (categories, chosen) => {
    bench.giveKeys('elevenlabs');
    bench.platform.providers.elevenlabs.base_url = `${bench.fake.url}/v1`;
    const voices = categories.map((category) => ({ voice_id: category, category }));
    bench.fake.on('GET /v2/voices', { json: { voices } });
    bench.fake.on(`POST /v1/text-to-speech/${chosen}`, { body: MP3 });
    expect(await bench.savedBy(await speak())).toEqual(MP3);
    expect(bench.fake.seen[0]!.headers['xi-api-key']).toBe(keyOf('elevenlabs'));
  });

  it('that ElevenLabs lacks or will not list are named as the cause', async () => {
    bench.giveKeys('elevenlabs');
    bench.fake.on('GET /elevenlabs/voices', { json: { voices: [] } }, { status: 401 });
    expect((await speak()).forLlm).toContain('the account has no voice');
    expect((await speak()).forLlm).toContain('Name a voice in default_voice_id');
  });

  it('that could not be used are named', async () => {
    bench.giveKeys('elevenlabs', 'minimax');
    bench.fake.on('POST /minimax/v1/t2a_v2', { json: { data: { audio: MP3.toString('hex') } } });
    expect((await speak({ voice: 'gone' })).forLlm).toContain('a voice of its own, not in gone');
  });

  it("are never passed on to another vendor's fallback", async () => {
    bench.giveKeys('elevenlabs', 'openai', 'minimax');
    bench.set('tts', { ...settings, openai: { model: 'gpt-4o-mini-tts' } });
    bench.fake.on('POST /minimax/v1/t2a_v2', { json: { data: { audio: MP3.toString('hex') } } });
    expect(await bench.savedBy(await speak())).toEqual(MP3);
    expect(bench.used).toEqual(['minimax 5 characters']);
    const [, openAi, edge, miniMax] = bench.fake.seen;
    expect(openAi!.line).toBe('POST /openai/audio/speech');
    expect(openAi!.json).toEqual({
      model: 'gpt-4o-mini-tts',
      input: 'Hello',
      voice: 'alloy',
      response_format: 'mp3',
    });
    expect(edge!.line).toMatch(/^GET \/edge\//);
    expect(miniMax!.json).toEqual({
      model: 'speech-2.8-hd',
      text: 'Hello',
      stream: false,
      output_format: 'hex',
      voice_setting: { voice_id: 'English_expressive_narrator' },
      audio_setting: { format: 'mp3', sample_rate: 32_000, bitrate: 128_000, channel: 1 },
    });
  });
});

describe('OpenAI', () => {
  it('changes its default model on the day of the shutdown', () => {
    expect(defaultSpeechModel(Date.UTC(2027, 0, 5))).toBe('gpt-4o-mini-tts');
    expect(defaultSpeechModel(Date.UTC(2027, 0, 6))).toBe('gpt-realtime-2.1-mini');
  });

  it('joins realtime deltas into a WAV file', async () => {
    bench.giveKeys('openai');
    const heard = serveSockets((_message, socket) => {
      for (const delta of [btoa('ab'), btoa('cd')]) {
        socket.send(JSON.stringify({ type: 'response.output_audio.delta', delta }));
      }
      socket.send(JSON.stringify({ type: 'response.done', response: { status: 'completed' } }));
    });
    const result = await speak({ model: 'gpt-realtime-2.1-mini', voice: 'marin' });
    expect(result.media).toMatchObject([{ mime_type: 'audio/wav', size: 48 }]);
    expect(String((await bench.savedBy(result)).subarray(44))).toBe('abcd');
    expect(heard.requests[0]!.url).toBe('/openai/realtime?model=gpt-realtime-2.1-mini');
    expect(heard.requests[0]!.headers.authorization).toBe(`Bearer ${keyOf('openai')}`);
    expect(JSON.parse(heard.messages[0]!)).toMatchObject({
      type: 'response.create',
      response: {
        conversation: 'none',
        output_modalities: ['audio'],
        audio: { output: { voice: 'marin' } },
        input: [{ content: [{ text: 'Hello' }] }],
      },
    });
  });

  it.each(['nova', 'fable', 'onyx'])('asks Realtime for another voice than %s', async (voice) => {
    bench.giveKeys('openai');
    const heard = serveSockets((_message, socket) => {
      socket.send(JSON.stringify({ type: 'response.output_audio.delta', delta: btoa('ab') }));
      socket.send(JSON.stringify({ type: 'response.done' }));
    });
    const { forLlm } = await speak({ model: 'gpt-realtime-2.1-mini', voice });
    const sent = JSON.parse(heard.messages[0]!).response.audio.output.voice;
    expect(['marin', 'ballad', 'cedar']).toContain(sent);
    expect(forLlm).toContain(`has no voice ${voice}, so ${sent} spoke`);
  });

  it('speaks through chat completions with an audio model', async () => {
    bench.giveKeys('openai');
    const message = { audio: { data: MP3.toString('base64') } };
    bench.fake.on('POST /openai/chat/completions', { json: { choices: [{ message }] } });
    expect(await bench.savedBy(await speak({ model: 'gpt-audio-1.5' }))).toEqual(MP3);
    expect(bench.fake.seen[0]!.json).toMatchObject({
      modalities: ['text', 'audio'],
      audio: { voice: 'alloy', format: 'mp3' },
    });
    const cut = { choices: [{ message, finish_reason: 'length' }] };
    bench.fake.on('POST /openai/chat/completions', { json: cut });
    expect((await speak({ model: 'gpt-audio-1.5' })).forLlm).toContain('stops before the end');
  });
});

describe('Edge', () => {
  const audioFrame = Buffer.concat([Buffer.of(0, 12), Buffer.from('Path:audio\r\n'), MP3]);

  it('needs no key, escapes the text and splits it', async () => {
    const heard = serveSockets((message, socket) => {
      if (!message.includes('Path:ssml')) return;
      socket.send('Path:turn.start\r\n\r\n{}');
      socket.send(audioFrame);
      socket.send('Path:turn.end\r\n\r\n{}');
    });
    const result = await speak({
      text: `</prosody> ${'& '.repeat(1_000)}`,
      voice: 'de-DE-KatjaNeural',
    });
    expect(await bench.savedBy(result)).toEqual(Buffer.concat([MP3, MP3]));
    expect(heard.requests[0]!.url).toMatch(
      /readaloud\/edge\/v1\?TrustedClientToken=\w+&Sec-MS-GEC=[\dA-F]{64}&Sec-MS-GEC-Version=1-/,
    );
    expect(heard.messages[0]).toMatch(
      /Path:speech.config\r\n\r\n.*audio-24khz-48kbitrate-mono-mp3/,
    );
    expect(heard.messages[1]).toMatch(
      /<voice name="de-DE-KatjaNeural"><prosody[^>]*>&lt;\/prosody&gt;/,
    );
  });

  it('does not take half a recording for the whole', async () => {
    serveSockets((_message, socket) => socket.send(audioFrame, () => socket.close()));
    expect((await speak()).error?.message).toContain('edge: it hung up before it was done');
  });

  it('reports a refused upgrade, and gives up on silence', async () => {
    bench.fake.on('GET /edge/consumer/speech/synthesize/readaloud/edge/v1', { status: 403 });
    expect((await speak()).error?.message).toMatch(/edge: .*403/);
    bench.set('tts', { edge: { timeout: 0.2 } });
    serveSockets(() => undefined);
    expect((await speak()).error?.message).toContain('edge: timed out after 0.2 s');
  });
});
