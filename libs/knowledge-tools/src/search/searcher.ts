import { memoryFor } from '#config';
import type { JsonObject, Result } from '#contracts';
import type { Sql } from '#event-store';
import type { Scrubber } from '#scrubber';

import type { Embedder } from '../embedding/embedder.ts';
import { modelFor } from '../embedding/embedding.ts';
import type { QueryEmbedder } from '../embedding/query-embedder.ts';
import type { VectorSearch } from '../embedding/vector-search.ts';
import { rankByKeywords } from '../ranking/bm25.ts';
import { fuse, type Scored } from '../ranking/fusion.ts';
import { abstractOf } from '../ranking/passage.ts';
import { parseQuery } from '../ranking/query.ts';
import type { DocumentFacts } from '../ranking/text-index.ts';
import { findScopes, type Reader, restoredId, type Scope, type ScopeKey } from '../store/scope.ts';
import type { IndexCache } from './index-cache.ts';

const CANDIDATES_MIN = 20;
const NEAREST_CHUNKS = 50;
const OPENING_LENGTH = 60;

export interface SearchRequest {
  keys: readonly ScopeKey[];
  query: string;
  count: number;
  abstractLength: number;
  accepts?: (document: DocumentFacts) => boolean;
  /** Whether a document may come again, with another passage, after every document has come once. */
  repeats?: boolean;
}

interface ChunkRow {
  id: number;
  documentId: number;
  scope_id: number;
  text: string;
  start_line: number;
  end_line: number;
  public_id: string;
  path: string;
  kind: string;
  title: string;
  details: JsonObject;
}

export interface Hit extends Omit<ChunkRow, 'text'> {
  scope: Scope;
  score: number;
  snippet: string;
}

export interface Found {
  hits: Hit[];
  mode: 'hybrid' | 'keyword';
  note?: string;
}

export interface SearcherDeps {
  sql: Sql;
  indexes: IndexCache;
  embedder: Embedder;
  queryEmbedder: QueryEmbedder;
  vectorSearch(): Promise<VectorSearch>;
  scrubberOf(tenant: string): Scrubber | Promise<Scrubber>;
}

/** One ranking, by keywords and by meaning, over any set of scopes. */
export class Searcher {
  constructor(private readonly deps: SearcherDeps) {}

  async search(reader: Reader, request: SearchRequest): Promise<Found> {
    const { count, accepts, abstractLength } = request;
    const scopes = await findScopes(this.deps.sql, request.keys);
    const scrubber = await this.deps.scrubberOf(reader.snapshot.tenant);
    const weights = memoryFor(reader.snapshot, reader.context.agent_id);
    const embedded = weights.vector_weight > 0 ? scopes : [];
    const vectors = this.queryVectors(reader, embedded, scrubber.text(request.query).text);

    const indexes = await Promise.all(scopes.map((scope) => this.deps.indexes.indexOf(scope)));
    const query = parseQuery(request.query);
    const documentsMax = Math.max(CANDIDATES_MIN, 2 * count);
    const keywords = await rankByKeywords(indexes, query, {
      documentsMax,
      chunksMax: 2 * documentsMax,
      accepts,
    });
    const keywordIds = keywords.matches.flatMap(({ chunks }) => chunks.map(({ id }) => id));
    const { similarities, ...outcome } = await this.compare(
      reader,
      await vectors,
      keywordIds,
      count,
    );

    const rows = await this.readChunks([...keywordIds, ...similarities.keys()]);
    const candidates = rows.flatMap((row) => {
      const position = scopes.findIndex(({ id }) => id === row.scope_id);
      const [scope, facts] = [scopes[position], indexes[position]?.find(row.documentId)];
      if (!scope || !facts || accepts?.(facts) === false) return [];
      return [{ ...row, scope, similarity: similarities.get(row.id) }];
    });
    const hits = pickHits(fuse(candidates, query, keywords, weights), request, (text) =>
      abstractOf(scrubber.text(text).text, keywords.importance, abstractLength),
    );
    return { hits, ...outcome };
  }

  /** Scopes may have different models, and each is asked once. Never rejects. */
  private async queryVectors(
    { snapshot }: Reader,
    scopes: Scope[],
    text: string,
  ): Promise<Map<Scope, Result<Float32Array>>> {
    const byModel = new Map<string, Promise<Result<Float32Array>>>();
    const entries = scopes.map(async (scope) => {
      const model = modelFor(snapshot, scope);
      const vector =
        byModel.get(model.id) ?? this.deps.queryEmbedder.vectorOf(snapshot, model, text);
      byModel.set(model.id, vector);
      return [scope, await vector] as const;
    });
    return new Map(await Promise.all(entries));
  }

  private async compare(
    { snapshot }: Reader,
    vectors: Map<Scope, Result<Float32Array>>,
    alsoIds: number[],
    count: number,
  ): Promise<Omit<Found, 'hits'> & { similarities: Map<number, number> }> {
    const similarities = new Map<number, number>();
    let mode: Found['mode'] = 'keyword';
    let note: string | undefined;
    for (const [scope, vector] of vectors) {
      if (!vector.ok) {
        note = `Keyword search only: ${vector.error.message}`;
        continue;
      }
      const model = modelFor(snapshot, scope);
      await this.deps.embedder.resume(scope, model);
      const search = await this.deps.vectorSearch();
      const found = await search.similarities({
        scope,
        modelId: model.id,
        vector: vector.value,
        count: Math.max(NEAREST_CHUNKS, count),
        alsoIds,
      });
      for (const [id, similarity] of found) similarities.set(id, similarity);
      mode = 'hybrid';
      if (scope.embed_due_at !== null || scope.embed_model !== model.id) {
        note ??= 'Some text is still being embedded, and is found by keyword only until then.';
      }
    }
    return { similarities, mode, ...(note && { note }) };
  }

  private async readChunks(ids: number[]): Promise<ChunkRow[]> {
    if (ids.length === 0) return [];
    return this.deps.sql.query<ChunkRow>(
      `SELECT chunks.id, document_id AS "documentId", chunks.scope_id, text, start_line, end_line,
         public_id, path, kind, title, details
       FROM knowledge.chunks JOIN knowledge.documents ON documents.id = document_id
       WHERE chunks.id = ANY($1)`,
      [ids],
    );
  }
}

/** Neighbouring chunks overlap, and may both match for the same words. Those are shown once. */
function pickHits(
  ranked: Scored<ChunkRow & { scope: Scope }>[],
  { count, repeats }: SearchRequest,
  snippetOf: (text: string) => string,
): Hit[] {
  const hits: Hit[] = [];
  for (const { text, path, score, ...hit } of ranked) {
    if (hits.length === count) break;
    const earlier = hits.filter(({ documentId }) => documentId === hit.documentId);
    if (earlier.length > 0 && !repeats) continue;
    const snippet = snippetOf(text);
    const opening = snippet.replace(/^… /, '').slice(0, OPENING_LENGTH);
    const isShown = (other: Hit): boolean =>
      other.start_line <= hit.end_line &&
      hit.start_line <= other.end_line &&
      other.snippet.includes(opening);
    if (earlier.some(isShown)) continue;
    hits.push({ ...hit, path: restoredId(path), score: Number(score.toPrecision(3)), snippet });
  }
  return hits;
}
