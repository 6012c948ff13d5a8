import { z } from 'zod';

import type { JsonObject } from '#contracts';
import { markCount } from '#file-tools';
import type { ToolOutput } from '#tool-kit';

import type { Reader } from '../store/scope.ts';

const RESULTS_MAX = 100;

export const resultCount = z
  .int()
  .min(1)
  .describe(`How many hits, up to ${RESULTS_MAX}.`)
  .overwrite((count) => Math.min(count, RESULTS_MAX));

/** A tool's context, or whatever else names a tenant's configuration and a caller. */
export interface Asker {
  snapshot: Reader['snapshot'];
  caller: Pick<Reader, 'context'>;
}

export const readerOf = ({ snapshot, caller }: Asker): Reader => ({
  snapshot,
  context: caller.context,
});

export const jsonOutput = (structured: JsonObject): ToolOutput => ({
  forLlm: JSON.stringify(structured),
  structured,
});

/** Passages lost their secrets when they were indexed, so the gateway finds none to count. */
export function hitsOutput(structured: JsonObject): ToolOutput {
  const output = jsonOutput(structured);
  return { ...output, redactions: markCount(output.forLlm) };
}
