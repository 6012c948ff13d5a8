import { z } from 'zod';
import { defineTool } from '#tool-kit';
import type { ChainRunner } from '../chain/chain-runner.ts';
import { chainSettings } from '../chain/chain-settings.ts';
import { imageReadingChain } from './reading-chains.ts';
import {
  askProviders,
  promptField,
  SOURCE_PATHS,
  sourceFields,
  urlField,
  withSource,
  wrongType,
} from './reading-source.ts';

const FILE_BYTES_MAX = 10 * 1024 * 1024;

export const readImageTool = defineTool({
  name: 'read_image',
  description: 'Describe an image, or answer a question about it.',
  capability: 'read-only',
  groups: ['media'],
  paths: SOURCE_PATHS,
  timeoutMs: 600_000,
  input: z.strictObject({
    ...sourceFields,
    url: urlField,
    prompt: promptField('Describe this image in detail.'),
  }),
  settings: chainSettings(imageReadingChain),
  run: ({ prompt, ...source }, context, { runner }: { runner: ChainRunner }) =>
    withSource(source, context, FILE_BYTES_MAX, async (file) => {
      if (!file.mimeType.startsWith('image/')) return wrongType(file, 'an image');
      return askProviders(runner, context, imageReadingChain, { prompt, file });
    }),
});
