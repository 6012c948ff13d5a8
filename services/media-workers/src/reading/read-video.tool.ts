import { z } from 'zod';
import { defineTool } from '#tool-kit';
import type { ChainRunner } from '../chain/chain-runner.ts';
import { chainSettings } from '../chain/chain-settings.ts';
import { videoReadingChain } from './reading-chains.ts';
import {
  askProviders,
  promptField,
  SOURCE_PATHS,
  sourceFields,
  urlField,
  withSource,
  wrongType,
} from './reading-source.ts';

const FILE_BYTES_MAX = 2_000 * 1024 * 1024;

export const readVideoTool = defineTool({
  name: 'read_video',
  description: 'Describe or transcribe a video, or answer a question about it.',
  capability: 'read-only',
  groups: ['media'],
  paths: SOURCE_PATHS,
  timeoutMs: 1_800_000,
  input: z.strictObject({
    ...sourceFields,
    url: urlField,
    prompt: promptField('Describe this video and transcribe what is said.'),
  }),
  settings: chainSettings(videoReadingChain),
  run: ({ prompt, ...source }, context, { runner }: { runner: ChainRunner }) =>
    withSource(source, context, FILE_BYTES_MAX, async (file) => {
      if (!file.mimeType.startsWith('video/')) return wrongType(file, 'a video');
      return askProviders(runner, context, videoReadingChain, { prompt, file });
    }),
});
