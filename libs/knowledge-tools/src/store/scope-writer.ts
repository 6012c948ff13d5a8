import { Pacer } from '#concurrency';
import { Fault } from '#contracts';
import type { Transaction } from '#event-store';

import { packTerms } from '../ranking/term-counts.ts';
import { chunksOf, type Draft, type DraftChunk, type Indexing } from './draft.ts';
import { columnsOf, digestOf, inBatches, type Scope, storedId, storedText } from './scope.ts';

export const DOCUMENT_BYTES_MAX = 4 * 1024 * 1024;
const PATH_BYTES_MAX = 1024;
const SCOPE_CHUNKS_MAX = 500_000;
const INSERT_ROWS_MAX = 200;

interface StoredChunk {
  id: number;
  document_id: number;
  digest: string;
  start_line: number;
  end_line: number;
}

type PlacedChunk = DraftChunk & { documentId: number };

/** Changes the documents of one scope, whose row the transaction has locked. */
export class ScopeWriter {
  private readonly pacer = new Pacer();

  constructor(
    readonly tx: Transaction,
    readonly scope: Scope,
  ) {}

  /** Creates or replaces by path, and gives the public ids. Unchanged chunks keep their vectors. */
  async save(drafts: readonly Draft[], indexing: Indexing): Promise<Map<string, string>> {
    const latest = [...new Map(drafts.map((draft) => [draft.path, draft])).values()];
    const chunksByPath = new Map<string, DraftChunk[]>();
    for (const draft of latest) {
      requireFits(draft);
      chunksByPath.set(storedId(draft.path), await chunksOf(draft, indexing, this.pacer));
    }
    const rows = await this.upsert(latest, chunksByPath);
    const chunks = rows.flatMap(({ id, path }) =>
      (chunksByPath.get(path) ?? []).map((chunk) => ({ ...chunk, documentId: id })),
    );
    await this.replaceChunks(
      rows.map(({ id }) => id),
      chunks,
    );
    const ids = new Map(rows.map(({ path, public_id }) => [path, public_id]));
    return new Map(latest.map(({ path }) => [path, ids.get(storedId(path)) ?? '']));
  }

  /** Gives how many there were. */
  async remove(paths: readonly string[]): Promise<number> {
    const removed = await this.tx.query<{ chunk_count: number }>(
      `DELETE FROM knowledge.documents WHERE scope_id = $1 AND path = ANY($2) RETURNING chunk_count`,
      [this.scope.id, paths.map(storedId)],
    );
    const chunkCount = removed.reduce((total, { chunk_count }) => total + chunk_count, 0);
    await this.count({ documents: removed.length, chunks: chunkCount }, 0);
    return removed.length;
  }

  private upsert(
    drafts: Draft[],
    chunksByPath: Map<string, DraftChunk[]>,
  ): Promise<{ id: number; public_id: string; path: string }[]> {
    const rows = drafts.map(({ path, kind, title, content, details, names, ...times }) => ({
      path: storedId(path),
      kind: storedText(kind),
      title: storedText(title),
      digest: digestOf(content),
      details: JSON.stringify(details ?? {}),
      names: (names ?? []).map(storedText),
      day: times.day,
      valid_from: times.valid_from,
      valid_until: times.valid_until,
      chunk_count: chunksByPath.get(storedId(path))?.length,
    }));
    return this.tx.query(
      `INSERT INTO knowledge.documents (scope_id, revision, content, path, kind, title, digest,
         details, names, day, valid_from, valid_until, chunk_count)
       SELECT $1, $2, content, path, kind, title, digest,
         details::json, names, day, valid_from, valid_until, chunk_count
       FROM ROWS FROM (unnest($3::bytea[]), json_to_recordset($4) AS (path text, kind text,
         title text, digest text, details text, names text[], day integer, valid_from timestamptz,
         valid_until timestamptz, chunk_count integer)) AS drafts (content)
       ON CONFLICT (scope_id, path) DO UPDATE SET
         (revision, content, kind, title, digest, details, names, day, valid_from, valid_until,
          chunk_count, updated_at) =
         (excluded.revision, excluded.content, excluded.kind, excluded.title, excluded.digest,
          excluded.details, excluded.names, excluded.day, excluded.valid_from, excluded.valid_until,
          excluded.chunk_count, now())
       RETURNING id, public_id, path`,
      [
        this.scope.id,
        this.scope.revision,
        drafts.map(({ content }) => Buffer.from(content)),
        JSON.stringify(rows),
      ],
    );
  }

  private async replaceChunks(documentIds: number[], chunks: PlacedChunk[]): Promise<void> {
    const stored = await this.tx.query<StoredChunk>(
      `SELECT id, document_id, digest, start_line, end_line FROM knowledge.chunks
       WHERE document_id = ANY($1) ORDER BY start_line DESC`,
      [documentIds],
    );
    const { added, moved, removedIds } = compare(stored, chunks);
    if (removedIds.length > 0) {
      await this.tx.query('DELETE FROM knowledge.chunks WHERE id = ANY($1)', [removedIds]);
    }
    if (moved.length > 0) {
      await this.tx.query(
        `UPDATE knowledge.chunks SET start_line = moved.start_line, end_line = moved.end_line
         FROM unnest($1::bigint[], $2::integer[], $3::integer[]) AS moved (id, start_line, end_line)
         WHERE chunks.id = moved.id`,
        columnsOf(moved, 'id', 'startLine', 'endLine'),
      );
    }
    await this.count({ documents: 0, chunks: removedIds.length }, added.length);
    for (const batch of inBatches(added, INSERT_ROWS_MAX)) await this.insertChunks(batch);
  }

  private async insertChunks(chunks: PlacedChunk[]): Promise<void> {
    const terms: Buffer[] = [];
    for (const { heading, text, overlapLength } of chunks) {
      terms.push(
        packTerms(text.slice(0, overlapLength), `${heading}\n${text.slice(overlapLength)}`),
      );
      await this.pacer.pace();
    }
    await this.tx.query(
      `INSERT INTO knowledge.chunks
         (scope_id, terms, document_id, digest, start_line, end_line, heading, text)
       SELECT $1, * FROM unnest($2::bytea[], $3::bigint[], $4::text[], $5::integer[],
         $6::integer[], $7::text[], $8::text[])`,
      [
        this.scope.id,
        terms,
        ...columnsOf(chunks, 'documentId', 'digest', 'startLine', 'endLine', 'heading', 'text'),
      ],
    );
  }

  private async count(
    removed: { documents: number; chunks: number },
    added: number,
  ): Promise<void> {
    const [scope] = await this.tx.query<{ chunk_count: number }>(
      `UPDATE knowledge.scopes SET removed_documents = removed_documents + $2,
         removed_chunks = removed_chunks + $3, chunk_count = chunk_count - $3 + $4,
         embed_due_at = coalesce(embed_due_at, CASE WHEN $4 > 0 THEN now() END)
       WHERE id = $1 RETURNING chunk_count`,
      [this.scope.id, removed.documents, removed.chunks, added],
    );
    if ((scope?.chunk_count ?? 0) > SCOPE_CHUNKS_MAX) {
      const message = `This ${this.scope.corpus} is full (${SCOPE_CHUNKS_MAX} chunks). Remove something first.`;
      throw new Fault('too_large', message);
    }
  }
}

function requireFits({ path, content }: Draft): void {
  if (Buffer.byteLength(storedId(path)) > PATH_BYTES_MAX) {
    throw new Fault('too_large', `The path is longer than ${PATH_BYTES_MAX} bytes.`);
  }
  if (Buffer.byteLength(content) > DOCUMENT_BYTES_MAX) {
    const message = `${path} would be over ${DOCUMENT_BYTES_MAX} bytes. Split it into several files.`;
    throw new Fault('too_large', message);
  }
}

function compare(
  stored: StoredChunk[],
  chunks: PlacedChunk[],
): { added: PlacedChunk[]; moved: (PlacedChunk & { id: number })[]; removedIds: number[] } {
  const unclaimed = new Map<string, StoredChunk[]>();
  for (const row of stored) {
    const key = `${row.document_id} ${row.digest}`;
    if (!unclaimed.get(key)?.push(row)) unclaimed.set(key, [row]);
  }
  const added: PlacedChunk[] = [];
  const moved: (PlacedChunk & { id: number })[] = [];
  for (const chunk of chunks) {
    const same = unclaimed.get(`${chunk.documentId} ${chunk.digest}`)?.pop();
    if (!same) added.push(chunk);
    else if (same.start_line !== chunk.startLine || same.end_line !== chunk.endLine) {
      moved.push({ ...chunk, id: same.id });
    }
  }
  return { added, moved, removedIds: [...unclaimed.values()].flat().map(({ id }) => id) };
}
