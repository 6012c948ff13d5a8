import { z } from 'zod';
import { refuse } from '#contracts';
import { defineTool } from '#tool-kit';
import type { ChainRunner } from '../../chain/chain-runner.ts';
import { chainSettings } from '../../chain/chain-settings.ts';
import { filenameHint, saveGenerated } from '../generation-output.ts';
import { EFFECT_SECONDS_MAX, effectChain, effectSteps, musicChain } from './audio-adapters.ts';

export const createAudioTool = defineTool({
  name: 'create_audio',
  description: 'Generate music or a sound effect and save it in the workspace. For speech use tts.',
  capability: 'mutating',
  groups: ['media'],
  timeoutMs: 1_800_000,
  input: z.strictObject({
    prompt: z.string().trim().min(1).max(4_000),
    type: z.enum(['music', 'sound_effect']).default('music'),
    duration: z.number().min(0.5).max(600).optional().describe('Seconds; for effects at most 30.'),
    lyrics: z.string().max(3_500).optional(),
    instrumental: z.boolean().default(false),
    filename_hint: filenameHint,
  }),
  settings: chainSettings(musicChain).extend({
    sound_effect: chainSettings(effectChain).optional().describe('The chain for sound effects.'),
  }),
  async run(args, context, { runner }: { runner: ChainRunner }) {
    const { prompt, duration: seconds, lyrics, instrumental } = args;
    const isEffect = args.type === 'sound_effect';
    if (isEffect && (seconds ?? 0) > EFFECT_SECONDS_MAX) {
      return refuse('invalid_arguments', `A sound effect lasts at most ${EFFECT_SECONDS_MAX} s.`);
    }
    const request = { prompt, seconds, lyrics, instrumental };
    const answer = isEffect
      ? await runner.run({
          chain: effectChain,
          steps: effectSteps(context.settings),
          request,
          tenancy: await runner.tenancy(context.snapshot),
          signal: context.signal,
          meter: context.meter,
        })
      : await runner.runFor(context, musicChain, request);
    return saveGenerated(answer, context, { folder: 'generated', hint: args.filename_hint });
  },
});
