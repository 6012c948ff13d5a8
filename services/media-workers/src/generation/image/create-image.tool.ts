import { z } from 'zod';
import { defineTool } from '#tool-kit';
import type { ChainRunner } from '../../chain/chain-runner.ts';
import { chainSettings } from '../../chain/chain-settings.ts';
import { filenameHint, saveGenerated } from '../generation-output.ts';
import { ASPECT_RATIOS, imageChain } from './image-adapters.ts';

export const createImageTool = defineTool({
  name: 'create_image',
  description: 'Generate an image from a description and save it in the workspace.',
  capability: 'mutating',
  groups: ['media'],
  timeoutMs: 1_800_000,
  input: z.strictObject({
    prompt: z.string().trim().min(1).max(32_000),
    aspect_ratio: z.enum(ASPECT_RATIOS).default('1:1'),
    filename_hint: filenameHint,
  }),
  settings: chainSettings(imageChain),
  async run({ prompt, aspect_ratio, filename_hint }, context, uses: { runner: ChainRunner }) {
    const request = { prompt, aspectRatio: aspect_ratio };
    const answer = await uses.runner.runFor(context, imageChain, request);
    return saveGenerated(answer, context, { folder: 'generated', hint: filename_hint });
  },
});
