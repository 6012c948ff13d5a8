import { Pacer, cacheBytes, TenantCache } from '#concurrency';
import type { Sql } from '#event-store';

import { Best } from '../ranking/best.ts';
import { dot, fromRealArray } from './embedding.ts';
import type { VectorQuery, VectorSearch } from './vector-search.ts';

const IDLE_MS_MAX = 60 * 60 * 1000;
const REMOVED_CHUNKS_TOLERATED = 500;
const PAGE_VECTORS = 256;
/** One scope leaves room for others, or it would lose all of its vectors to the next search. */
const SCOPE_SHARE_MAX = 0.5;

type Page = { id: number; vector: Float32Array }[];

/** The first vectors of a scope, as many as fit. The rest are read again for each search. */
interface Held {
  pages: Page[];
  bytes: number;
  revision: number;
  removedChunks: number;
}

/** Compares the query with every vector, for a database without pgvector. */
export class ExactScanSearch implements VectorSearch {
  private readonly cache = new TenantCache<Held>(cacheBytes('vectors'), IDLE_MS_MAX);

  constructor(private readonly sql: Sql) {}

  async prepare(): Promise<void> {}

  async similarities(query: VectorQuery): Promise<Map<number, number>> {
    const { scope, modelId, vector, count } = query;
    const key = `${scope.id} ${modelId} ${vector.length}`;
    let held = this.cache.get(scope.tenant, key);
    if (!held || scope.removed_chunks - held.removedChunks > REMOVED_CHUNKS_TOLERATED) {
      held = { pages: [], bytes: 0, revision: 0, removedChunks: scope.removed_chunks };
    }
    const staleCount = Math.max(0, scope.removed_chunks - held.removedChunks);
    const best = new Best<{ id: number; score: number }>(count + staleCount);
    const wanted = new Set(query.alsoIds);
    const found = new Map<number, number>();
    const pacer = new Pacer();
    for await (const page of this.pages(key, held, query)) {
      for (const { id, vector: other } of page) {
        const score = dot(vector, other);
        if (wanted.has(id)) found.set(id, score);
        if (best.admits(score)) best.add({ id, score });
      }
      await pacer.pace();
    }
    for (const { id, score } of best.items) found.set(id, score);
    return found;
  }

  private async *pages(key: string, held: Held, query: VectorQuery): AsyncGenerator<Page> {
    yield* held.pages;
    const grown = { ...held, pages: [...held.pages] };
    for (let after = held.revision; after < query.scope.vector_revision;) {
      const { page, last } = await this.readPage(query, after);
      const bytes = page.length * (query.vector.byteLength + 200);
      if (
        grown.revision === after &&
        grown.bytes + bytes <= this.cache.bytesMax * SCOPE_SHARE_MAX
      ) {
        grown.pages.push(page);
        grown.bytes += bytes;
        grown.revision = last;
      }
      after = last;
      yield page;
    }
    if (grown.revision > held.revision) this.cache.set(query.scope.tenant, key, grown, grown.bytes);
  }

  private async readPage(
    { scope, modelId, vector }: VectorQuery,
    after: number,
  ): Promise<{ page: Page; last: number }> {
    const [next] = await this.sql.query<{ last: number | null }>(
      `SELECT max(revision) AS last FROM (SELECT revision FROM knowledge.vectors
         WHERE scope_id = $1 AND model = $2 AND revision > $3 ORDER BY revision LIMIT $4) AS page`,
      [scope.id, modelId, after, PAGE_VECTORS],
    );
    const last = next?.last ?? scope.vector_revision;
    const rows = await this.sql.query<{ id: number; bytes: Buffer }>(
      `SELECT chunk_id AS id, array_send(vector) AS bytes FROM knowledge.vectors
       WHERE scope_id = $1 AND model = $2 AND revision > $3 AND revision <= $4 AND dimensions = $5`,
      [scope.id, modelId, after, last, vector.length],
    );
    return { page: rows.map(({ id, bytes }) => ({ id, vector: fromRealArray(bytes) })), last };
  }
}
