import { memoryFor, type Snapshot } from '#config';
import type { Sql } from '#event-store';
import type { Scrubber } from '#scrubber';

import type { Indexing } from './draft.ts';
import { restoredId, type Scope, type ScopeKey, storedId } from './scope.ts';
import { ScopeWriter } from './scope-writer.ts';
import type { WriteQueue } from './write-queue.ts';
import type { DocumentRow } from './document.entity.ts';

const UUID_PATTERN = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export interface StoredDocument extends Pick<
  DocumentRow,
  'public_id' | 'scope_id' | 'path' | 'kind' | 'title' | 'details' | 'updated_at'
> {
  content: string;
}

export interface DocumentStoreDeps {
  queue: WriteQueue;
  scrubberOf(tenant: string): Scrubber | Promise<Scrubber>;
  onChange(): void;
}

export class DocumentStore {
  constructor(private readonly deps: DocumentStoreDeps) {}

  /** Changes of one scope take turns, on every replica. */
  async change<Value>(
    snapshot: Snapshot,
    key: ScopeKey,
    work: (writer: ScopeWriter, indexing: Indexing) => Promise<Value>,
  ): Promise<Value> {
    const { tenant, corpus, agent_id, user_id, team } = key;
    const scrubber = await this.deps.scrubberOf(tenant);
    const indexing = { scrubber, sizes: memoryFor(snapshot, restoredId(agent_id)) };
    const values = [tenant, corpus, agent_id, user_id, team];
    const value = await this.deps.queue.transact(tenant, values, async (tx) => {
      const [scope] = await tx.query<Scope>(
        `INSERT INTO knowledge.scopes (tenant, corpus, agent_id, user_id, team)
           VALUES ($1, $2, $3, $4, $5) ON CONFLICT (tenant, user_id, corpus, agent_id, team)
           DO UPDATE SET revision = scopes.revision + 1 RETURNING *`,
        values,
      );
      if (!scope) throw new Error('An upsert returned no row.');
      return work(new ScopeWriter(tx, scope), indexing);
    });
    this.deps.onChange();
    return value;
  }
}

export const documentAtPath = (
  sql: Sql,
  scopes: readonly Scope[],
  path: string,
): Promise<StoredDocument | undefined> => findDocument(sql, scopes, 'path', storedId(path));

export async function documentWithId(
  sql: Sql,
  scopes: readonly Scope[],
  id: string,
): Promise<StoredDocument | undefined> {
  return UUID_PATTERN.test(id) ? findDocument(sql, scopes, 'public_id', id) : undefined;
}

async function findDocument(
  sql: Sql,
  scopes: readonly Scope[],
  column: 'path' | 'public_id',
  value: string,
): Promise<StoredDocument | undefined> {
  if (scopes.length === 0) return undefined;
  const [row] = await sql.query<Omit<StoredDocument, 'content'> & { content: Buffer }>(
    `SELECT public_id, scope_id, path, kind, title, content, details, updated_at
     FROM knowledge.documents WHERE scope_id = ANY($1) AND ${column} = $2
     ORDER BY array_position($1, scope_id) LIMIT 1`,
    [scopes.map(({ id }) => id), value],
  );
  return row && { ...row, path: restoredId(row.path), content: row.content.toString() };
}
