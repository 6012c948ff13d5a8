import { z } from 'zod';
import { Fault, type JsonObject } from '#contracts';

/** The arguments that `mcp_resources` and `mcp_prompts` have in common. */
export const contentFields = {
  server: z.string().min(1).max(255).optional().describe('As listed. Only list works without it.'),
  arguments: z.record(z.string(), z.string()).optional().describe('The values known, by name.'),
  argument: z.string().optional().describe('For complete: the one to suggest values for.'),
  value: z.string().optional().describe('For complete: how its value begins.'),
  offset: z.int().min(0).default(0).describe('For list: how many entries to pass over.'),
};

export function completionOf(
  ref: JsonObject,
  { argument, value = '', arguments: known }: z.output<z.ZodObject<typeof contentFields>>,
): JsonObject {
  if (!argument) throw new Fault('invalid_arguments', 'argument is required to complete.');
  return { ref, argument: { name: argument, value }, context: known && { arguments: known } };
}
