import { z } from 'zod';

import { memoryFor } from '#config';
import { type JsonObject, ok, refuse } from '#contracts';
import { defineTool } from '#tool-kit';

import { ENTITY_KIND_PREFIX, holdsAt } from '../graph/graph-store.ts';
import type { Knowledge } from '../knowledge.ts';
import { hitsOutput, readerOf, resultCount } from '../search/search-tool.ts';
import type { Hit } from '../search/searcher.ts';
import { memoryKey, SCOPE_NAMES, scopeNameOf, visibleKeys } from '../store/scope.ts';
import { NOTE_TYPES } from './note.ts';

const TYPES = [...NOTE_TYPES, 'kg'];
const ABSTRACT_LENGTH = 400;

const typeOf = (kind: string): string => (kind.startsWith(ENTITY_KIND_PREFIX) ? 'kg' : kind);

export const vaultSearchTool = defineTool({
  name: 'vault_search',
  description:
    'Search vault documents, your memory and the knowledge graph at once. Read a hit with ' +
    'vault_read, or explore an entity with knowledge_graph_search.',
  capability: 'read-only',
  groups: ['knowledge', 'vault'],
  input: z.strictObject({
    query: z.string().min(1),
    scope: z.enum([...SCOPE_NAMES, 'all']).default('all'),
    types: z
      .string()
      .default('')
      .describe(`Some of ${TYPES.join(', ')}, with commas between.`),
    maxResults: resultCount.default(10),
  }),
  async run({ query, scope, maxResults, ...args }, call, knowledge: Knowledge) {
    const types = args.types
      .toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean);
    const unknown = types.find((type) => !TYPES.includes(type));
    if (unknown) {
      return refuse('invalid_arguments', `types: "${unknown}" is not one of ${TYPES.join(', ')}.`);
    }
    const reader = readerOf(call);
    const keys = [
      ...visibleKeys(reader, 'vault'),
      ...(memoryFor(reader.snapshot, reader.context.agent_id).enabled ? [memoryKey(reader)] : []),
      ...visibleKeys(reader, 'graph'),
    ];
    const nowMs = knowledge.clock.now().getTime();
    const { hits, ...outcome } = await knowledge.searcher.search(reader, {
      keys: keys.filter((key) => scope === 'all' || scopeNameOf(key) === scope),
      query,
      count: maxResults,
      abstractLength: ABSTRACT_LENGTH,
      accepts: (document) =>
        (types.length === 0 || types.includes(typeOf(document.kind))) && holdsAt(document, nowMs),
    });
    return ok(hitsOutput({ results: hits.map(present), count: hits.length, ...outcome }));
  },
});

function present({ scope, kind, title, path, score, snippet, ...hit }: Hit): JsonObject {
  const common = {
    source: scope.corpus,
    type: typeOf(kind),
    scope: scopeNameOf(scope),
    doc_id: hit.public_id,
    title: title || path,
    score,
    snippet,
  };
  if (scope.corpus === 'graph') return { ...common, entity_id: path };
  if (scope.corpus === 'memory' && kind === 'episodic')
    return { ...common, episodic_id: hit.public_id };
  return { ...common, path, start_line: hit.start_line, end_line: hit.end_line };
}
