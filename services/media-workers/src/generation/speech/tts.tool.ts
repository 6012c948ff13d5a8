import { z } from 'zod';
import { agentOf } from '#config';
import { refuse } from '#contracts';
import { defineTool } from '#tool-kit';
import type { ChainRunner } from '../../chain/chain-runner.ts';
import { saveGenerated } from '../generation-output.ts';
import { SPEECH_PROVIDERS, speechChain, speechSettings, speechSteps } from './speech-chain.ts';

const TEXT_LENGTH_MAX = 40_000;

export const ttsTool = defineTool({
  name: 'tts',
  description: 'Turn text into speech and save the audio in the workspace.',
  capability: 'mutating',
  groups: ['media'],
  timeoutMs: 600_000,
  input: z.strictObject({
    text: z.string().trim().min(1).max(TEXT_LENGTH_MAX),
    voice: z
      .string()
      .regex(/^[^./\\][^/\\]{0,127}$/)
      .optional()
      .describe("A provider's voice id."),
    model: z.string().min(1).max(128).optional(),
    provider: z.enum(SPEECH_PROVIDERS).optional().describe('The one to try first.'),
  }),
  settings: speechSettings,
  async run({ text, ...choice }, context, { runner }: { runner: ChainRunner }) {
    const { snapshot, settings, caller, signal } = context;
    if (text.length > (settings.max_length ?? TEXT_LENGTH_MAX)) {
      const lengths = `${text.length} characters, and the limit is ${settings.max_length}`;
      return refuse('too_large', `The text has ${lengths}. Send it in parts.`);
    }
    const tenancy = await runner.tenancy(snapshot);
    const agent = agentOf(snapshot, caller.context.agent_id);
    const agentChoice = { voice: agent?.tts_voice_id, model: agent?.tts_model_id };
    const steps = speechSteps(tenancy, settings, agentChoice, choice);
    const request = { text };
    const answer = await runner.run({
      chain: speechChain,
      steps,
      request,
      tenancy,
      signal,
      meter: context.meter,
    });
    if (answer.ok && choice.voice !== undefined) {
      const { provider, notes } = answer.value;
      const used = steps.find(({ adapter }) => adapter.provider === provider)?.settings.voice;
      if (used !== choice.voice)
        notes.push(`${provider} spoke in a voice of its own, not in ${choice.voice}.`);
    }
    return saveGenerated(answer, context, { folder: 'tts' });
  },
});
