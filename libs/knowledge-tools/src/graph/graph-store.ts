import type { Snapshot } from '#config';
import { Fault, type JsonObject } from '#contracts';
import type { Sql } from '#event-store';

import type { DocumentFacts } from '../ranking/text-index.ts';
import type { DocumentStore } from '../store/document-store.ts';
import type { Draft } from '../store/draft.ts';
import {
  columnsOf,
  restoredId,
  type Scope,
  type ScopeKey,
  storedId,
  storedText,
} from '../store/scope.ts';
import type { Entity, Relation } from './graph-record.ts';

export const ENTITY_KIND_PREFIX = 'kg:';

export const holdsAt = ({ validFromMs, validUntilMs }: DocumentFacts, timeMs: number): boolean =>
  (validFromMs ?? -Infinity) <= timeMs && timeMs < (validUntilMs ?? Infinity);

/** The graph as one reader sees it at one time. */
export interface GraphView {
  /** Nearest first: of two entities with one id, the nearer counts. */
  scopes: readonly Scope[];
  at: Date;
}

const HOLDS_SQL = `scope_id = ANY($1) AND coalesce(valid_from <= $2, true) AND coalesce(valid_until > $2, true)`;

/** Entities are documents, so that they are searched like any other. Relations have a table. */
export class GraphStore {
  constructor(
    private readonly sql: Sql,
    private readonly documents: DocumentStore,
  ) {}

  /** All or nothing. A relation is the same one if its ends, type and start are. */
  save(
    snapshot: Snapshot,
    key: ScopeKey,
    entities: Entity[],
    relations: Relation[],
  ): Promise<void> {
    return this.documents.change(snapshot, key, async (writer, indexing) => {
      await writer.save(entities.map(draftOf), indexing);
      await requireEnds(writer.tx, writer.scope, relations);
      const rows = relations.map(toRow);
      const distinct = new Map(
        rows.map((row) => [
          JSON.stringify([row.source, row.target, row.type, row.valid_from]),
          row,
        ]),
      );
      await writer.tx.query(
        `INSERT INTO knowledge.relations
           (scope_id, source, target, type, valid_from, valid_until, properties)
         SELECT $1, * FROM unnest($2::text[], $3::text[], $4::text[], $5::timestamptz[],
           $6::timestamptz[], $7::json[])
         ON CONFLICT (scope_id, source, target, type, valid_from)
         DO UPDATE SET valid_until = excluded.valid_until, properties = excluded.properties`,
        [
          writer.scope.id,
          ...columnsOf(
            [...distinct.values()],
            'source',
            'target',
            'type',
            'valid_from',
            'valid_until',
            'properties',
          ),
        ],
      );
    });
  }

  /** Removes entities with their relations, and gives how many entities there were. */
  remove(snapshot: Snapshot, key: ScopeKey, ids: string[]): Promise<number> {
    return this.documents.change(snapshot, key, async (writer) => {
      await writer.tx.query(
        `DELETE FROM knowledge.relations WHERE scope_id = $1 AND (source = ANY($2) OR target = ANY($2))`,
        [writer.scope.id, ids.map(storedId)],
      );
      return writer.remove(ids);
    });
  }

  async entities({ scopes, at }: GraphView, ids: string[]): Promise<Map<string, Entity>> {
    const rows = await this.sql.query<{ details: Entity }>(
      `SELECT details FROM knowledge.documents WHERE ${HOLDS_SQL} AND path = ANY($3)
       ORDER BY array_position($1, scope_id) DESC`,
      [scopes.map(({ id }) => id), at, ids.map(storedId)],
    );
    return new Map(rows.map(({ details }) => [details.id, details]));
  }

  async firstEntities(
    { scopes, at }: GraphView,
    type: string | undefined,
    count: number,
  ): Promise<Entity[]> {
    const rows = await this.sql.query<{ details: Entity }>(
      `SELECT DISTINCT ON (path) details FROM knowledge.documents
       WHERE ${HOLDS_SQL} AND coalesce(kind = $3, true)
       ORDER BY path, array_position($1, scope_id) LIMIT $4`,
      [scopes.map(({ id }) => id), at, type && storedText(ENTITY_KIND_PREFIX + type), count],
    );
    return rows.map(({ details }) => details);
  }

  /** Up to `countEach` from and as many to each entity, between entities that hold at that time. */
  async relations(
    { scopes, at }: GraphView,
    ids: string[],
    countEach: number,
  ): Promise<Relation[]> {
    const side = (near: string, far: string): string => `
      SELECT found.* FROM unnest($3::text[]) AS asked (id), unnest($1::bigint[]) AS visible (id),
      LATERAL (SELECT * FROM knowledge.relations
        WHERE scope_id = visible.id AND ${near} = asked.id AND valid_from <= $2 AND valid_until > $2
          AND EXISTS (SELECT FROM knowledge.documents WHERE ${HOLDS_SQL} AND path = relations.${far})
        ORDER BY ${far} LIMIT $4) AS found`;
    const rows = await this.sql.query<RelationRow>(
      `SELECT DISTINCT ON (source, target, type) source, target, type, properties,
         nullif(valid_from, '-infinity') AS valid_from, nullif(valid_until, 'infinity') AS valid_until
       FROM (${side('source', 'target')} UNION ALL ${side('target', 'source')}) AS both_sides
       ORDER BY source, target, type, array_position($1, scope_id)`,
      [scopes.map(({ id }) => id), at, ids.map(storedId), countEach],
    );
    return rows.map((row) => ({
      ...row,
      source: restoredId(row.source),
      target: restoredId(row.target),
      valid_from: row.valid_from?.toISOString(),
      valid_until: row.valid_until?.toISOString(),
    }));
  }
}

interface RelationRow {
  source: string;
  target: string;
  type: string;
  properties: JsonObject;
  valid_from: Date | null;
  valid_until: Date | null;
}

const toRow = (relation: Relation): Record<keyof RelationRow, string> => ({
  source: storedId(relation.source),
  target: storedId(relation.target),
  type: storedText(relation.type),
  valid_from: relation.valid_from ?? '-infinity',
  valid_until: relation.valid_until ?? 'infinity',
  properties: JSON.stringify(relation.properties),
});

function draftOf(entity: Entity): Draft {
  const { id, name, type, description, properties, valid_from, valid_until } = entity;
  const facts = Object.entries(properties).map(
    ([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return {
    path: id,
    kind: ENTITY_KIND_PREFIX + type,
    title: name,
    heading: `${name}\n${id}`,
    content: [`${name} (${type})`, description, ...facts].filter(Boolean).join('\n'),
    details: entity,
    valid_from,
    valid_until,
  };
}

/** A relation may also join entities of a wider scope, which its readers see too. */
async function requireEnds(sql: Sql, scope: Scope, relations: Relation[]): Promise<void> {
  const ends = new Set(relations.flatMap(({ source, target }) => [source, target]));
  const [unknown] = await sql.query<{ id: string }>(
    `SELECT id FROM unnest($1::text[]) AS ends (id) WHERE NOT EXISTS (
       SELECT FROM knowledge.documents WHERE path = ends.id AND scope_id = ANY(ARRAY(
         SELECT scopes.id FROM knowledge.scopes WHERE tenant = $2 AND corpus = 'graph'
           AND agent_id IN ('', $3) AND user_id IN ('', $4) AND team IN ('', $5)))
     ) LIMIT 1`,
    [[...ends].map(storedId), scope.tenant, scope.agent_id, scope.user_id, scope.team],
  );
  if (unknown) {
    const message = `A relation names "${restoredId(unknown.id)}", but no entity has that id.`;
    throw new Fault('bad_request', message);
  }
}
