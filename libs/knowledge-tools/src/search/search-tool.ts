import { z } from 'zod';

import type { JsonObject } from '#contracts';
import type { ToolContext, ToolOutput } from '#tool-kit';

import type { Reader } from '../store/scope.ts';

export const RESULTS_MAX = 100;

export const resultCount = z
  .int()
  .min(1)
  .describe(`How many hits, up to ${RESULTS_MAX}.`)
  .overwrite((count) => Math.min(count, RESULTS_MAX));

export const readerOf = ({
  snapshot,
  caller,
}: Pick<ToolContext, 'snapshot' | 'caller'>): Reader => ({
  snapshot,
  context: caller.context,
});

export const jsonOutput = (structured: JsonObject): ToolOutput => ({
  forLlm: JSON.stringify(structured),
  structured,
});
