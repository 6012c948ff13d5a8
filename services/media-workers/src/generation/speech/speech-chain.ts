import { z } from 'zod';
import { chainSettings, prefer, stepsOf } from '../../chain/chain-settings.ts';
import type { Step } from '../../chain/chain.types.ts';
import { accountOf, type Tenancy } from '../../chain/provider-account.ts';
import type { SpooledFile } from '../../files/spool.ts';
import { miniMaxAudio } from '../../vendors/minimax-protocol.ts';
import { type GenerationChain, longerThan, producing } from '../generated-file.ts';
import { edgeSpeech, isEdgeVoice } from './edge-speech.adapter.ts';
import { elevenLabsSpeech } from './elevenlabs-speech.adapter.ts';
import { openAiSpeech } from './openai-speech.adapter.ts';
import type { Speaker } from './speech.types.ts';

export const SPEECH_PROVIDERS = ['elevenlabs', 'openai', 'edge', 'minimax'] as const;

const miniMaxSpeech: Speaker = {
  provider: 'minimax',
  model: 'speech-2.8-hd',
  declines: ({ text }) => longerThan(10_000, text),
  run: ({ text }, { http, model, settings: { voice = 'English_expressive_narrator' } }) =>
    miniMaxAudio(http, '/v1/t2a_v2', {
      model,
      text,
      stream: false,
      voice_setting: { voice_id: voice },
      audio_setting: { format: 'mp3', sample_rate: 32_000, bitrate: 128_000, channel: 1 },
    }),
};

export const speechChain: GenerationChain<{ text: string }> = {
  name: 'tts',
  adapters: producing(
    'audio',
    [elevenLabsSpeech, openAiSpeech, edgeSpeech, miniMaxSpeech],
    ({ text }) => ({ characters: text.length }),
  ),
  timeoutMs: 120_000,
  paid: true,
};

export const speechSettings = chainSettings(speechChain).extend({
  primary: z.enum(SPEECH_PROVIDERS).optional(),
  default_voice_id: z.string().min(1).optional(),
  default_model: z.string().min(1).optional(),
  max_length: z.int().min(1).optional().describe('Longer text is refused.'),
});

export interface VoiceChoice {
  provider?: string;
  voice?: string;
  model?: string;
}

type SpeechStep = Step<{ text: string }, SpooledFile>;

/**
 * Voices and models belong to one vendor, so a fallback never gets them. The agent's and the
 * settings' go to the primary provider, and a call's go to the provider that it names.
 */
export function speechSteps(
  tenancy: Tenancy,
  settings: z.output<typeof speechSettings>,
  agent: VoiceChoice,
  call: VoiceChoice = {},
): SpeechStep[] {
  const steps = stepsOf(speechChain, settings);
  const firstUsable = steps.find(
    (step) => step.settings.enabled !== false && accountOf(tenancy, step.adapter.provider).ok,
  );
  const primary = settings.primary ?? firstUsable?.adapter.provider ?? '';
  const first = call.provider ?? primary;
  const choices = [
    { provider: primary, voice: settings.default_voice_id, model: settings.default_model },
    { ...agent, provider: primary },
    { ...call, provider: first },
  ];
  return prefer(steps, [first, primary]).map((step) => choices.reduce(withChoice, step));
}

function withChoice(step: SpeechStep, { provider, voice, model }: VoiceChoice): SpeechStep {
  if (provider !== step.adapter.provider) return step;
  const isEdge = provider === edgeSpeech.provider;
  const settings = { ...step.settings };
  if (voice !== undefined && (!isEdge || isEdgeVoice(voice))) settings.voice = voice;
  if (model !== undefined && !isEdge) settings.model = model;
  return { ...step, settings };
}
