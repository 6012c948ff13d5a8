import { Pacer, cacheBytes, TenantCache } from '#concurrency';
import type { Sql } from '#event-store';

import { type DocumentFacts, TextIndex } from '../ranking/text-index.ts';
import type { Scope } from '../store/scope.ts';

const EMPTY_INDEX_BYTES = 2000;
const IDLE_MS_MAX = 60 * 60 * 1000;
const LOAD_CHUNKS_MAX = 1000;
const DEAD_CHUNKS_TOLERATED = 10_000;

interface Entry {
  index: TextIndex;
  revision: number;
  removedDocuments: number;
  /** Updates of one index take turns. */
  updated: Promise<unknown>;
}

interface ChunkRow {
  id: number;
  terms: Buffer;
  document_id: number;
  kind: string;
  day: number | null;
  valid_from: Date | null;
  valid_until: Date | null;
}

/** This replica's keyword indexes, each brought up to its scope's revision before it is used. */
export class IndexCache {
  private readonly entries = new TenantCache<Entry>(cacheBytes('keywordIndexes'), IDLE_MS_MAX);

  constructor(private readonly sql: Sql) {}

  async indexOf(scope: Scope): Promise<TextIndex> {
    const entry = this.entryFor(scope);
    if (entry.revision < scope.revision) {
      const update = entry.updated.then(() => this.update(entry, scope));
      entry.updated = update.catch(() => undefined);
      await update;
    }
    return entry.index;
  }

  forget(tenant: string, scopeId: number): void {
    this.entries.delete(tenant, String(scopeId));
  }

  private entryFor(scope: Scope): Entry {
    const known = this.entries.get(scope.tenant, String(scope.id));
    const deadMax = Math.max(DEAD_CHUNKS_TOLERATED, scope.chunk_count);
    if (known && known.index.deadChunkCount <= deadMax) return known;
    const entry = {
      index: new TextIndex(),
      revision: 0,
      removedDocuments: 0,
      updated: Promise.resolve(),
    };
    this.keep(scope, entry);
    return entry;
  }

  private keep({ tenant, id }: Scope, entry: Entry): void {
    this.entries.set(tenant, String(id), entry, entry.index.bytes + EMPTY_INDEX_BYTES);
  }

  private async update(entry: Entry, scope: Scope): Promise<void> {
    if (entry.revision >= scope.revision) return;
    const changed = await this.sql.query<{ id: number; chunk_count: number }>(
      `SELECT id, chunk_count FROM knowledge.documents
       WHERE scope_id = $1 AND revision > $2 ORDER BY id`,
      [scope.id, entry.revision],
    );
    let batch: number[] = [];
    let chunkCount = 0;
    for (const [position, { id, chunk_count }] of changed.entries()) {
      batch.push(id);
      chunkCount += Math.max(1, chunk_count);
      if (chunkCount < LOAD_CHUNKS_MAX && position < changed.length - 1) continue;
      await this.load(entry.index, batch);
      [batch, chunkCount] = [[], 0];
    }
    if (entry.revision > 0 && entry.removedDocuments !== scope.removed_documents) {
      const kept = await this.sql.query<{ id: number }>(
        'SELECT id FROM knowledge.documents WHERE scope_id = $1',
        [scope.id],
      );
      entry.index.keepOnly(new Set(kept.map(({ id }) => id)));
    }
    entry.revision = scope.revision;
    entry.removedDocuments = scope.removed_documents;
    if (this.entries.get(scope.tenant, String(scope.id)) === entry) this.keep(scope, entry);
  }

  private async load(index: TextIndex, documentIds: number[]): Promise<void> {
    const rows = await this.sql.query<ChunkRow>(
      `SELECT chunks.id, terms, document_id, kind, day, valid_from, valid_until
       FROM knowledge.documents JOIN knowledge.chunks ON document_id = documents.id
       WHERE documents.id = ANY($1) AND document_id = ANY($1) ORDER BY start_line, chunks.id`,
      [documentIds],
    );
    const byDocument = new Map<number, ChunkRow[]>(documentIds.map((id) => [id, []]));
    for (const row of rows) byDocument.get(row.document_id)?.push(row);
    const pacer = new Pacer();
    for (const [id, chunks] of byDocument) {
      if (chunks[0]) await index.put(factsOf(chunks[0]), chunks, pacer);
      else index.remove(id);
    }
  }
}

const factsOf = (row: ChunkRow): DocumentFacts => ({
  id: row.document_id,
  kind: row.kind,
  day: row.day ?? undefined,
  validFromMs: row.valid_from?.getTime(),
  validUntilMs: row.valid_until?.getTime(),
});
