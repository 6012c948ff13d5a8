import { expect, it } from '@jest/globals';
import { Bench, keyOf } from '../../testing/bench.ts';
import { MP3 } from '../../testing/samples.ts';

const bench = new Bench();
const MINIMAX = 'POST /minimax/v1/music_generation';
const create = (args = {}) => bench.call('create_audio', { prompt: 'rain', ...args });

it("decodes MiniMax's hex", async () => {
  bench.giveKeys('minimax');
  bench.fake.on(MINIMAX, { json: { data: { audio: MP3.toString('hex') } } });
  expect(await bench.savedBy(await create({ lyrics: 'la' }))).toEqual(MP3);
  expect(bench.fake.seen[0]!.json).toEqual({
    model: 'music-2.6',
    prompt: 'rain',
    lyrics: 'la',
    is_instrumental: false,
    lyrics_optimizer: false,
    output_format: 'hex',
    audio_setting: { format: 'mp3', sample_rate: 44_100, bitrate: 256_000 },
  });
});

it('says that MiniMax took no duration', async () => {
  bench.giveKeys('minimax');
  bench.fake.on(MINIMAX, { json: { data: { audio: MP3.toString('hex') } } });
  expect((await create({ duration: 12 })).forLlm).toContain('duration was not used');
});

it('prefers ElevenLabs, since MiniMax is retiring its music', async () => {
  bench.giveKeys('minimax', 'elevenlabs');
  bench.fake.on('POST /elevenlabs/music', { body: MP3 });
  expect((await create()).structured).toMatchObject({ provider: 'elevenlabs' });
  expect(bench.fake.lines).toHaveLength(1);
  expect(bench.used).toEqual([`elevenlabs ${bench.fake.seen[0]!.json.music_length_ms} media_ms`]);
});

it('falls through to ElevenLabs when MiniMax has closed its music', async () => {
  bench.giveKeys('minimax', 'elevenlabs');
  bench.set('create_audio', { provider_order: ['minimax'] });
  bench.fake.on(MINIMAX, { status: 410, json: { base_resp: { status_code: 2153 } } });
  bench.fake.on('POST /elevenlabs/music', { body: MP3 });
  const { media } = await create({ duration: 12, instrumental: true });
  expect(media).toMatchObject([{ mime_type: 'audio/mpeg' }]);
  expect(bench.fake.lines).toEqual([MINIMAX, 'POST /elevenlabs/music?output_format=mp3_44100_128']);
  expect(bench.fake.seen[1]!.headers['xi-api-key']).toBe(keyOf('elevenlabs'));
  expect(bench.fake.seen[1]!.json).toEqual({
    prompt: 'rain',
    music_length_ms: 12_000,
    model_id: 'music_v2_5',
    force_instrumental: true,
  });
  expect(bench.used).toEqual(['elevenlabs 12000 media_ms']);
});

it("makes effects with ElevenLabs alone, under the music chain's switch but not its model", async () => {
  bench.giveKeys('minimax', 'elevenlabs');
  bench.set('create_audio', { elevenlabs: { model: 'music_next' } });
  const detail = [{ loc: ['body'], msg: 'too loud' }];
  bench.fake.on(
    'POST /elevenlabs/sound-generation',
    { body: MP3 },
    { status: 422, json: { detail } },
  );
  const effect = () => create({ type: 'sound_effect', duration: 2 });
  expect(await bench.savedBy(await effect())).toEqual(MP3);
  expect(bench.fake.seen.map(({ json }) => json)).toEqual([
    { text: 'rain', duration_seconds: 2, model_id: 'eleven_text_to_sound_v2' },
  ]);
  expect((await effect()).forLlm).toContain('HTTP 422 too loud');
  bench.set('create_audio', { elevenlabs: { enabled: false } });
  expect((await effect()).forLlm).toContain('switched off');
});
