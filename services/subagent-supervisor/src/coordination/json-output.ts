import { ok, type Result } from '#contracts';
import type { ToolOutput } from '#tool-kit';

/** One object, as text for the model and as data for the loop. */
export const jsonOutput = (value: object, rest: Partial<ToolOutput> = {}): Result<ToolOutput> =>
  ok({ forLlm: JSON.stringify(value), structured: value, silent: true, ...rest });
