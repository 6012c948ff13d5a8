import { type ChainSettings, stepsOf } from '../../chain/chain-settings.ts';
import type { Step } from '../../chain/chain.types.ts';
import type { SpooledFile } from '../../files/spool.ts';
import { miniMaxAudio } from '../../vendors/minimax-protocol.ts';
import { type GenerationChain, type Generator, longerThan, producing } from '../generated-file.ts';

export const EFFECT_SECONDS_MAX = 30;
const MUSIC_SECONDS_MIN = 3;
const MUSIC_SECONDS_DEFAULT = 30;

export interface AudioRequest {
  prompt: string;
  seconds?: number;
  lyrics?: string;
  instrumental: boolean;
}

const miniMaxMusic: Generator<AudioRequest> = {
  provider: 'minimax',
  model: 'music-2.6',
  declines: ({ prompt, lyrics = '' }) => longerThan(2_000, prompt) ?? longerThan(3_500, lyrics),
  run({ prompt, lyrics, instrumental, seconds }, { http, model, note }) {
    if (seconds !== undefined) note('MiniMax chooses the length itself, so duration was not used.');
    return miniMaxAudio(http, '/v1/music_generation', {
      model,
      prompt,
      lyrics,
      is_instrumental: instrumental,
      lyrics_optimizer: !instrumental && !lyrics,
      audio_setting: { format: 'mp3', sample_rate: 44_100, bitrate: 256_000 },
    });
  },
};

const elevenLabsMusic: Generator<AudioRequest> = {
  provider: 'elevenlabs',
  model: 'music_v2_5',
  run({ prompt, lyrics, instrumental, seconds = MUSIC_SECONDS_DEFAULT }, { http, model, note }) {
    if (seconds < MUSIC_SECONDS_MIN) note(`It lasts ${MUSIC_SECONDS_MIN} s, the least for music.`);
    return http.postForBytes('/music?output_format=mp3_44100_128', {
      prompt: lyrics ? `${prompt}\n\nLyrics:\n${lyrics}` : prompt,
      music_length_ms: Math.round(Math.max(seconds, MUSIC_SECONDS_MIN) * 1000),
      model_id: model,
      force_instrumental: instrumental,
    });
  },
};

const elevenLabsEffect: Generator<AudioRequest> = {
  provider: 'elevenlabs',
  model: 'eleven_text_to_sound_v2',
  run: ({ prompt, seconds }, { http, model }) =>
    http.postForBytes('/sound-generation?output_format=mp3_44100_128', {
      text: prompt,
      duration_seconds: seconds,
      model_id: model,
    }),
};

export const musicChain: GenerationChain<AudioRequest> = {
  name: 'create_audio',
  // MiniMax is retiring its music, and serves it only to accounts that already had it.
  adapters: [
    ...producing('audio', [elevenLabsMusic], ({ seconds = MUSIC_SECONDS_DEFAULT }) => ({
      media_ms: Math.max(seconds, MUSIC_SECONDS_MIN) * 1000,
    })),
    ...producing('audio', [miniMaxMusic]),
  ],
  timeoutMs: 600_000,
  paid: true,
};

export const effectChain: GenerationChain<AudioRequest> = {
  ...musicChain,
  name: 'sound_effect',
  adapters: producing('audio', [elevenLabsEffect], ({ seconds = 0 }) => ({
    media_ms: seconds * 1000,
  })),
};

/** Effects take the music chain's switches but not its models, and have a section of their own. */
export function effectSteps(
  settings: ChainSettings & { sound_effect?: ChainSettings },
): Step<AudioRequest, SpooledFile>[] {
  if (settings.sound_effect) return stepsOf(effectChain, settings.sound_effect);
  const music = stepsOf(musicChain, settings);
  return effectChain.adapters.map((adapter) => {
    const twin = music.find((step) => step.adapter.provider === adapter.provider)?.settings;
    return { adapter, settings: { enabled: twin ? twin.enabled : false, timeout: twin?.timeout } };
  });
}
