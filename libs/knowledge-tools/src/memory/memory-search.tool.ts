import { z } from 'zod';

import { memoryFor } from '#config';
import { type JsonObject, ok } from '#contracts';
import { defineTool } from '#tool-kit';

import type { Knowledge } from '../knowledge.ts';
import { hitsOutput, readerOf, resultCount } from '../search/search-tool.ts';
import type { Hit } from '../search/searcher.ts';
import { memoryKey } from '../store/scope.ts';
import { requireMemoryEnabled } from './memory-store.ts';

const ABSTRACT_LENGTHS = { l0: 140, l1: 400, l2: 4000 };

export const memorySearchTool = defineTool({
  name: 'memory_search',
  description:
    'Search your memory files (MEMORY.md, memory/*.md) and past sessions. Gives short abstracts, ' +
    'best first. Read more of a file with memory_get, and of a session with memory_expand.',
  capability: 'read-only',
  groups: ['memory'],
  input: z.strictObject({
    query: z.string().min(1).describe('A question or keywords. Name the date if you know it.'),
    maxResults: resultCount.optional(),
    minScore: z.number().min(0).max(1).optional().describe('Leave out hits that score less.'),
    depth: z.enum(['l0', 'l1', 'l2']).default('l1').describe('A line, an abstract or a passage.'),
  }),
  async run({ query, maxResults, minScore, depth }, call, { searcher }: Knowledge) {
    const reader = readerOf(call);
    requireMemoryEnabled(reader);
    const config = memoryFor(reader.snapshot, reader.context.agent_id);
    const { hits, ...outcome } = await searcher.search(reader, {
      keys: [memoryKey(reader)],
      query,
      count: maxResults ?? config.max_results,
      abstractLength: ABSTRACT_LENGTHS[depth],
      repeats: true,
    });
    const results = hits
      .filter(({ score }) => score >= (minScore ?? config.min_score))
      .map(present);
    return ok(hitsOutput({ results, count: results.length, ...outcome }));
  },
});

function present({ kind, path, start_line, end_line, score, snippet, ...hit }: Hit): JsonObject {
  if (kind === 'memory') return { tier: 'document', path, start_line, end_line, score, snippet };
  const l0_abstract = hit.title || snippet;
  return {
    tier: 'episodic',
    path,
    episodic_id: hit.public_id,
    ...hit.details,
    score,
    l0_abstract,
    snippet,
  };
}
