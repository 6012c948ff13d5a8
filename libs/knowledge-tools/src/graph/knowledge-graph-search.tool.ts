import { z } from 'zod';

import { type JsonObject, ok, refuse, type Result } from '#contracts';
import { defineTool, type ToolOutput } from '#tool-kit';

import type { Knowledge } from '../knowledge.ts';
import { jsonOutput, readerOf } from '../search/search-tool.ts';
import { findScopes, type Reader, visibleKeys } from '../store/scope.ts';
import { type Entity, parseTime, type Relation } from './graph-record.ts';
import { ENTITY_KIND_PREFIX, type GraphView, holdsAt } from './graph-store.ts';
import { traverse } from './traversal.ts';

const DEPTH_MAX = 5;

const settings = z.strictObject({
  max_depth: z.int().min(1).max(DEPTH_MAX).default(DEPTH_MAX).describe('Caps the argument.'),
  max_results: z.int().min(1).max(200).default(20).describe('Entities found or reached.'),
  max_relations: z.int().min(0).max(50).default(5).describe('Shown with each entity found.'),
  max_direct_links: z.int().min(0).max(200).default(10).describe('Shown with a starting entity.'),
});

interface Request {
  reader: Reader;
  view: GraphView;
  type?: string;
  limits: z.output<typeof settings>;
}

export const knowledgeGraphSearchTool = defineTool({
  name: 'knowledge_graph_search',
  description:
    'Find people, projects and other entities in the knowledge graph, with their relations. ' +
    'Give entity_id to explore outwards from one of them.',
  capability: 'read-only',
  groups: ['knowledge'],
  input: z.strictObject({
    query: z
      .string()
      .default('')
      .describe('Names or keywords; * lists. Not needed with entity_id.'),
    entity_type: z.string().optional().describe('Only such entities: person, project, ...'),
    entity_id: z.string().optional().describe('Follow relations from this entity.'),
    max_depth: z.int().min(1).default(2).describe(`How many relations away, up to ${DEPTH_MAX}.`),
    as_of: z.string().optional().describe('An ISO time: the graph as it was then.'),
  }),
  settings,
  async run({ query, entity_type, entity_id, max_depth, as_of }, call, knowledge: Knowledge) {
    const at = as_of ? parseTime(as_of) : knowledge.clock.now();
    if (!at) {
      return refuse('invalid_arguments', 'as_of must be an ISO date or time, such as 2026-01-31.');
    }
    if (!query && !entity_id) return refuse('invalid_arguments', 'Give a query or an entity_id.');
    const reader = readerOf(call);
    const view = { scopes: await findScopes(knowledge.sql, visibleKeys(reader, 'graph')), at };
    const type = entity_type?.trim().toLowerCase() || undefined;
    const request = { reader, view, type, limits: call.settings };
    return entity_id
      ? explore(knowledge, request, entity_id, max_depth)
      : find(knowledge, request, query);
  },
});

async function explore(
  { graph }: Knowledge,
  { view, type, limits }: Request,
  id: string,
  depth: number,
): Promise<Result<ToolOutput>> {
  const start = (await graph.entities(view, [id])).get(id);
  if (!start) {
    const when = view.at.toISOString();
    return refuse('tool_failed', `No entity has the id ${id} at ${when}. Search by query first.`);
  }
  const depthMax = Math.min(depth, limits.max_depth);
  const countMax = limits.max_results;
  const { reached, isComplete } = await traverse(graph, view, id, { depthMax, countMax, type });
  const direct = await graph.relations(view, [id], limits.max_direct_links);
  const results = reached.map(({ entity, depth, via }) => ({
    ...brief(entity),
    depth,
    via: brief(via),
  }));
  const output = jsonOutput({
    entity: { ...brief(start), relations: direct.slice(0, limits.max_direct_links).map(brief) },
    results,
    count: results.length,
    max_depth: depthMax,
    ...(!isComplete && { note: 'There is more. Narrow by entity_type, or start further on.' }),
  });
  return ok({ ...output, truncated: !isComplete });
}

async function find(
  knowledge: Knowledge,
  request: Request,
  query: string,
): Promise<Result<ToolOutput>> {
  const { view, limits } = request;
  const { entities, ...outcome } = await matching(knowledge, request, query);
  const relations = await knowledge.graph.relations(
    view,
    entities.map(({ id }) => id),
    limits.max_relations,
  );
  const names = await knowledge.graph.entities(
    view,
    relations.flatMap(({ source, target }) => [source, target]),
  );
  const results = entities.map((entity) => ({
    ...brief(entity),
    relations: relations
      .filter(({ source, target }) => source === entity.id || target === entity.id)
      .slice(0, limits.max_relations)
      .map((relation) => ({
        ...brief(relation),
        with: names.get(relation.source === entity.id ? relation.target : relation.source)?.name,
      })),
  }));
  return ok(jsonOutput({ results, count: results.length, ...outcome }));
}

async function matching(
  { graph, searcher }: Knowledge,
  { reader, view, type, limits }: Request,
  query: string,
): Promise<{ entities: Entity[]; note?: string }> {
  if (query.trim() === '*') {
    return { entities: await graph.firstEntities(view, type, limits.max_results) };
  }
  const { hits, note } = await searcher.search(reader, {
    keys: view.scopes,
    query,
    count: limits.max_results,
    abstractLength: Infinity,
    accepts: (document) =>
      (!type || document.kind === ENTITY_KIND_PREFIX + type) &&
      holdsAt(document, view.at.getTime()),
  });
  const ids = [...new Set(hits.map(({ path }) => path))];
  const byId = await graph.entities(view, ids);
  return { entities: ids.flatMap((id) => byId.get(id) ?? []), note };
}

/** Without the fields that say nothing. */
function brief({ properties, ...fields }: Entity | Relation): JsonObject {
  const stated = Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
  return Object.keys(properties).length > 0 ? { ...stated, properties } : stated;
}
