import type { Database, Sql } from '#event-store';
import { log } from '#telemetry';

import { toRealArray } from './embedding.ts';
import type { VectorQuery, VectorSearch } from './vector-search.ts';

/** Up to so many numbers, comparing with every vector is quick. The index may miss an outlier. */
const EXACT_WORK_MAX = 4_000_000;
/** What fetching a row costs, counted in numbers compared. */
const ROW_WORK = 250;
const INDEXED_DIMENSIONS_MAX = { vector: 2000, halfvec: 4000 };

interface Row {
  id: number;
  similarity: number;
}

/** Searches inside Postgres, and large scopes through an HNSW index for each size of vector. */
export class PgvectorSearch implements VectorSearch {
  private readonly prepared = new Map<number, Promise<void>>();

  private constructor(
    private readonly database: Database,
    /** Quoted. */
    private readonly schema: string,
    private readonly canScanOn: boolean,
  ) {}

  static async ifInstalled(database: Database): Promise<PgvectorSearch | undefined> {
    const [found] = await database.query<{ schema: string; is_recent: boolean }>(
      `SELECT extnamespace::regnamespace::text AS schema,
         string_to_array(substring(extversion FROM '^\\d+\\.\\d+'), '.')::int[] >= '{0,8}' AS is_recent
       FROM pg_extension WHERE extname = 'vector'`,
    );
    return found && new PgvectorSearch(database, found.schema, found.is_recent);
  }

  prepare(dimensions: number): Promise<void> {
    const preparing = this.prepared.get(dimensions) ?? this.createIndex(dimensions);
    this.prepared.set(dimensions, preparing);
    return preparing;
  }

  async similarities(query: VectorQuery): Promise<Map<number, number>> {
    const dimensions = query.vector.length;
    const work = query.scope.chunk_count * (dimensions + ROW_WORK);
    const usesIndex = work > EXACT_WORK_MAX && this.typeFor(dimensions);
    let nearest = usesIndex ? await this.nearestByIndex(query) : [];
    // All scopes share the index, and its walk may end among the vectors of others.
    if (nearest.length < query.count) {
      nearest = await this.measure(this.database, query, 'ORDER BY 2 DESC LIMIT $4', query.count);
    }
    const also = await this.measure(this.database, query, 'AND chunk_id = ANY($4)', query.alsoIds);
    return new Map([...nearest, ...also].map(({ id, similarity }) => [id, similarity]));
  }

  private nearestByIndex(query: VectorQuery): Promise<Row[]> {
    const { length } = query.vector;
    const type = `${this.schema}.${this.typeFor(length)}(${length})`;
    const order = `ORDER BY vector::${type} OPERATOR(${this.schema}.<#>) $3::real[]::${type}`;
    return this.database.transaction(async (tx) => {
      // The planner does not know what reading every vector costs, and would rather sort.
      await tx.query(`SET LOCAL enable_sort = off; SET LOCAL jit = off; SET LOCAL hnsw.ef_search = 100;
        ${this.canScanOn ? 'SET LOCAL hnsw.iterative_scan = relaxed_order' : ''}`);
      return this.measure(tx, query, `${order} LIMIT $4`, query.count);
    });
  }

  private measure(sql: Sql, query: VectorQuery, ending: string, value: unknown): Promise<Row[]> {
    const { schema } = this;
    return sql.query<Row>(
      `SELECT chunk_id AS id,
         ${schema}.inner_product(vector::${schema}.vector, $3::real[]::${schema}.vector) AS similarity
       FROM knowledge.vectors
       WHERE scope_id = $1 AND model = $2 AND dimensions = ${query.vector.length} ${ending}`,
      [query.scope.id, query.modelId, toRealArray(query.vector), value],
    );
  }

  private typeFor(dimensions: number): 'vector' | 'halfvec' | undefined {
    if (dimensions <= INDEXED_DIMENSIONS_MAX.vector) return 'vector';
    return this.canScanOn && dimensions <= INDEXED_DIMENSIONS_MAX.halfvec ? 'halfvec' : undefined;
  }

  private async createIndex(dimensions: number): Promise<void> {
    const type = this.typeFor(dimensions);
    if (!type) return;
    const { schema } = this;
    const statement = `CREATE INDEX IF NOT EXISTS vectors_${dimensions} ON knowledge.vectors
      USING hnsw ((vector::${schema}.${type}(${dimensions})) ${schema}.${type}_ip_ops)
      WHERE dimensions = ${dimensions}`;
    try {
      await this.database.transaction(async (tx) => {
        await tx.lock('knowledge vector index');
        await tx.query(statement);
      });
    } catch (error) {
      log.warn({ error, statement }, 'Vector search has no index and is slower; create it by hand');
    }
  }
}
