import { createHash } from 'node:crypto';

import { type Snapshot, teamOf } from '#config';
import type { CallContext } from '#contracts';
import type { Sql } from '#event-store';

export type Corpus = 'memory' | 'vault' | 'graph';

export const SCOPE_NAMES = ['personal', 'team', 'shared'] as const;
export type ScopeName = (typeof SCOPE_NAMES)[number];

/** Whose knowledge a call may see. */
export interface Reader {
  snapshot: Snapshot;
  context: Pick<CallContext, 'agent_id' | 'user_id'>;
}

/** In the vault and the graph an empty id means everyone. Memory always has one owner. */
export interface ScopeKey {
  tenant: string;
  corpus: Corpus;
  agent_id: string;
  user_id: string;
  team: string;
}

export interface Scope extends ScopeKey {
  id: number;
  /** Raised by every change, under the row's lock, so revisions commit in order. */
  revision: number;
  chunk_count: number;
  removed_documents: number;
  removed_chunks: number;
  vector_revision: number;
  /** Every chunk up to `embed_cursor` has been put to this model. */
  embed_model: string;
  embed_cursor: number;
  embed_failures: number;
  embed_due_at: Date | null;
}

/** Postgres takes neither NUL nor a lone surrogate, and two ids must never become one. */
export const storedId = (id: string): string =>
  id.replace(/[\0\x01\p{Surrogate}]/gu, (unit) => `\x01${unit.charCodeAt(0)};`);

export const restoredId = (stored: string): string =>
  stored.replace(/\x01(\d+);/g, (_, unit: string) => String.fromCharCode(Number(unit)));

/** For text that is only shown or searched. */
export const storedText = (text: string): string => text.replace(/[\0\p{Surrogate}]/gu, '\uFFFD');

export const digestOf = (content: string | Uint8Array): string =>
  createHash('sha256').update(content).digest('hex');

export const scopeKey = (
  tenant: string,
  corpus: Corpus,
  owner: Partial<ScopeKey> = {},
): ScopeKey => ({
  tenant,
  corpus,
  agent_id: storedId(owner.agent_id ?? ''),
  user_id: storedId(owner.user_id ?? ''),
  team: storedId(owner.team ?? ''),
});

export const memoryKey = ({ snapshot, context }: Reader): ScopeKey =>
  scopeKey(snapshot.tenant, 'memory', context);

export function scopeNameOf({ agent_id, team }: ScopeKey): ScopeName {
  if (agent_id) return 'personal';
  return team ? 'team' : 'shared';
}

/** The nearest scope comes first. */
export function visibleKeys({ snapshot, context }: Reader, corpus: 'vault' | 'graph'): ScopeKey[] {
  const { agent_id, user_id } = context;
  const team = teamOf(snapshot, agent_id)?.name;
  const owners = [
    ...(user_id ? [{ agent_id, user_id }] : []),
    { agent_id },
    ...(team ? [{ team }] : []),
    {},
  ];
  return owners.map((owner) => scopeKey(snapshot.tenant, corpus, owner));
}

/** Those that exist, in the order of the keys. */
export function findScopes(sql: Sql, keys: readonly ScopeKey[]): Promise<Scope[]> {
  return sql.query<Scope>(
    `SELECT scopes.* FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[])
       WITH ORDINALITY AS keys (tenant, corpus, agent_id, user_id, team, position)
     JOIN knowledge.scopes USING (tenant, corpus, agent_id, user_id, team)
     ORDER BY position`,
    columnsOf(keys, 'tenant', 'corpus', 'agent_id', 'user_id', 'team'),
  );
}

/** Turns rows into the arrays that `unnest` takes. */
export const columnsOf = <Row>(rows: readonly Row[], ...names: (keyof Row)[]): unknown[][] =>
  names.map((name) => rows.map((row) => row[name]));

export function* inBatches<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
