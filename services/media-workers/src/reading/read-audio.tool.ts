import { z } from 'zod';
import { defineTool } from '#tool-kit';
import type { ChainRunner } from '../chain/chain-runner.ts';
import { chainSettings } from '../chain/chain-settings.ts';
import { TRANSCRIBE } from './compatible-readers.ts';
import { audioReadingChain } from './reading-chains.ts';
import {
  askProviders,
  promptField,
  SOURCE_PATHS,
  sourceFields,
  withSource,
  wrongType,
} from './reading-source.ts';

const FILE_BYTES_MAX = 50 * 1024 * 1024;

export const readAudioTool = defineTool({
  name: 'read_audio',
  description: 'Transcribe a recording, or answer a question about it.',
  capability: 'read-only',
  groups: ['media'],
  paths: SOURCE_PATHS,
  timeoutMs: 1_200_000,
  input: z.strictObject({
    ...sourceFields,
    prompt: promptField(TRANSCRIBE),
  }),
  settings: chainSettings(audioReadingChain),
  run: ({ prompt, ...source }, context, { runner }: { runner: ChainRunner }) =>
    withSource(source, context, FILE_BYTES_MAX, async (file) => {
      // Recorders put audio alone into these two containers as well.
      if (!/^audio\/|^video\/(mp4|webm)$/.test(file.mimeType)) return wrongType(file, 'audio');
      return askProviders(runner, context, audioReadingChain, { prompt, file });
    }),
});
