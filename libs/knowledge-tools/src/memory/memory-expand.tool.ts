import { z } from 'zod';

import { ok, refuse } from '#contracts';
import { defineTool } from '#tool-kit';

import type { Knowledge } from '../knowledge.ts';
import { readerOf } from '../search/search-tool.ts';

export const memoryExpandTool = defineTool({
  name: 'memory_expand',
  description: 'Read the full summary of a past session that memory_search found.',
  capability: 'read-only',
  groups: ['memory'],
  input: z.strictObject({ id: z.string().min(1).describe('The episodic_id of a hit.') }),
  async run({ id }, call, { memory }: Knowledge) {
    const episode = await memory.withId(readerOf(call), id.trim());
    if (episode?.kind !== 'episodic') {
      return refuse('tool_failed', `No episode has the id ${id}. Take one from memory_search.`);
    }
    return ok({
      forLlm: episode.content,
      structured: { episodic_id: episode.public_id, ...episode.details },
    });
  },
});
