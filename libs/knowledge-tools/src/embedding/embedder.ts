import { InFlight, Repeater, within } from '#concurrency';
import type { Snapshot } from '#config';
import { isFault } from '#contracts';
import type { Database } from '#event-store';
import type { Scrubber } from '#scrubber';
import { log } from '#telemetry';

import { restoredId, type Scope, type ScopeKey } from '../store/scope.ts';
import {
  type Embed,
  type EmbeddingModel,
  modelFor,
  toRealArray,
  toUnitLength,
} from './embedding.ts';
import type { VectorSearch } from './vector-search.ts';

const POLL_MS = 1000;
const SCOPES_AT_ONCE_MAX = 4;
const BATCH_CHUNKS_MAX = 32;
const BATCH_TIMEOUT_MS = 30_000;
const LEASE_SECONDS = 45;
const STOP_WAIT_MS = 1000;
const RETRY_SECONDS_MAX = 300;
/** After so many failures in a row, one chunk may be to blame rather than the provider. */
const SUSPECT_AFTER_FAILURES = 4;

export interface EmbedderDeps {
  database: Database;
  embed: Embed;
  snapshotOf(tenant: string): Snapshot | Promise<Snapshot>;
  scrubberOf(tenant: string): Scrubber | Promise<Scrubber>;
  vectorSearch(): Promise<VectorSearch>;
}

interface PendingChunk {
  id: number;
  text: string;
}

/** Gives chunks their vectors in the background. Replicas share the work a batch at a time. */
export class Embedder extends Repeater {
  private readonly working = new InFlight();

  constructor(private readonly deps: EmbedderDeps) {
    super('Embedding', POLL_MS, () => this.claim());
  }

  override async stop(): Promise<void> {
    await super.stop();
    await within(STOP_WAIT_MS, this.working.idle());
  }

  /** After a change of configuration: the model, or the key for it, may be new. */
  async review(snapshot: Snapshot): Promise<void> {
    const owners = await this.deps.database.query<ScopeKey>(
      'SELECT DISTINCT agent_id FROM knowledge.scopes WHERE tenant = $1',
      [snapshot.tenant],
    );
    await this.deps.database.query(
      `UPDATE knowledge.scopes SET embed_due_at = now(), embed_failures = 0
       FROM unnest($2::text[], $3::text[]) AS wanted (agent_id, model)
       WHERE tenant = $1 AND scopes.agent_id = wanted.agent_id
         AND (embed_failures > 0 OR (embed_model <> model AND embed_due_at IS NULL))`,
      [
        snapshot.tenant,
        owners.map(({ agent_id }) => agent_id),
        owners.map((owner) => modelFor(snapshot, owner).id),
      ],
    );
    this.wake();
  }

  /** For a scope whose model has just answered a search. */
  async resume(scope: Scope, model: EmbeddingModel): Promise<void> {
    if (scope.embed_model === model.id && scope.embed_failures === 0) return;
    await this.deps.database.query(
      `UPDATE knowledge.scopes SET embed_due_at = now() WHERE id = (SELECT id FROM knowledge.scopes
         WHERE id = $1 AND (embed_due_at IS NULL OR embed_due_at > now() + make_interval(secs => $2))
         FOR NO KEY UPDATE SKIP LOCKED)`,
      [scope.id, LEASE_SECONDS],
    );
    this.wake();
  }

  private async claim(): Promise<boolean> {
    if (this.working.size >= SCOPES_AT_ONCE_MAX) return false;
    const [scope] = await this.deps.database.query<Scope>(
      `UPDATE knowledge.scopes SET embed_due_at = now() + make_interval(secs => $1)
       WHERE id = (SELECT id FROM knowledge.scopes WHERE embed_due_at <= now()
         ORDER BY embed_due_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) RETURNING *`,
      [LEASE_SECONDS],
    );
    if (!scope) return false;
    this.working.enter();
    void this.advance(scope)
      .catch((error: unknown) => this.postpone(scope, error))
      .catch((error: unknown) => log.info({ error }, 'An embedding lease is left to expire'))
      .finally(() => {
        this.working.leave();
        this.wake();
      });
    return true;
  }

  private async advance(scope: Scope): Promise<void> {
    const model = modelFor(await this.deps.snapshotOf(scope.tenant), scope);
    const cursor = scope.embed_model === model.id ? scope.embed_cursor : 0;
    const chunks = await this.deps.database.query<PendingChunk>(
      `SELECT id, concat_ws(E'\\n', nullif(heading, ''), text) AS text FROM knowledge.chunks
       WHERE scope_id = $1 AND id > $2
         AND NOT EXISTS (SELECT FROM knowledge.vectors WHERE chunk_id = chunks.id AND model = $3)
       ORDER BY id LIMIT $4`,
      [
        scope.id,
        cursor,
        model.id,
        scope.embed_failures >= SUSPECT_AFTER_FAILURES ? 1 : BATCH_CHUNKS_MAX,
      ],
    );
    if (chunks.length === 0) return this.rest(scope, model.id, cursor);
    const vectors = await this.vectorsFor(scope, model, chunks);
    if (!vectors) return this.rest(scope, '', 0);
    if (vectors[0]) await (await this.deps.vectorSearch()).prepare(vectors[0].length);
    await this.store(scope, model, chunks, vectors);
  }

  /** Gives no vectors for a chunk that keeps failing while the provider takes other text. */
  private async vectorsFor(
    { tenant, embed_failures }: Scope,
    model: EmbeddingModel,
    chunks: PendingChunk[],
  ): Promise<Float32Array[] | undefined> {
    const scrubber = await this.deps.scrubberOf(tenant);
    const embed = async (texts: string[]): Promise<Float32Array[] | undefined> => {
      const vectors = await this.deps.embed({ tenant, model, texts, timeoutMs: BATCH_TIMEOUT_MS });
      if (vectors && vectors.length !== texts.length) throw new Error('Vectors are missing.');
      return vectors?.map(toUnitLength);
    };
    const texts = chunks.map(({ text }) => scrubber.text(text).text);
    if (embed_failures < SUSPECT_AFTER_FAILURES) return embed(texts);
    if (!(await embed(['A short sentence.']))) return undefined;
    return embed(texts).catch((error: unknown) => {
      if (isFault(error, 'timeout', 'rate_limited', 'overloaded')) throw error;
      log.warn({ tenant, error }, 'A chunk cannot be embedded, and is found by keyword only');
      return [];
    });
  }

  private store(
    scope: Scope,
    model: EmbeddingModel,
    chunks: PendingChunk[],
    vectors: Float32Array[],
  ): Promise<void> {
    return this.deps.database.transaction(async (tx) => {
      const [locked] = await tx.query<Scope>(
        `UPDATE knowledge.scopes SET vector_revision = vector_revision + 1, embed_model = $2,
           embed_cursor = $3, embed_failures = 0, embed_due_at = now()
         WHERE id = $1 RETURNING vector_revision`,
        [scope.id, model.id, chunks.at(-1)?.id],
      );
      if (!locked || vectors.length === 0) return;
      const rows = vectors.map((_, index) => `(${chunks[index]?.id}, $${index + 4}::real[])`);
      await tx.query(
        `INSERT INTO knowledge.vectors (chunk_id, scope_id, model, revision, dimensions, vector)
         SELECT id, $1, $2, $3, cardinality(vector), vector
         FROM (VALUES ${rows.join(', ')}) AS embedded (id, vector) JOIN knowledge.chunks USING (id)
         ON CONFLICT (chunk_id) DO UPDATE SET (model, revision, dimensions, vector) =
           (excluded.model, excluded.revision, excluded.dimensions, excluded.vector)`,
        [scope.id, model.id, locked.vector_revision, ...vectors.map(toRealArray)],
      );
    });
  }

  /** Nothing is left to do, unless the scope was written to meanwhile. */
  private async rest(scope: Scope, modelId: string, cursor: number): Promise<void> {
    await this.deps.database.query(
      `UPDATE knowledge.scopes SET embed_model = $3, embed_cursor = $4, embed_failures = 0,
         embed_due_at = CASE WHEN revision <> $2 THEN now() END
       WHERE id = $1`,
      [scope.id, scope.revision, modelId, cursor],
    );
  }

  private async postpone(scope: Scope, error: unknown): Promise<void> {
    const { id, tenant, agent_id, embed_failures } = scope;
    if (embed_failures === 0) {
      log.warn(
        { tenant, agent_id: restoredId(agent_id), error },
        'Embedding failed; it will go on',
      );
    }
    await this.deps.database.query(
      `UPDATE knowledge.scopes SET embed_failures = embed_failures + 1,
         embed_due_at = now() + make_interval(secs => $2) WHERE id = $1`,
      [id, Math.min(RETRY_SECONDS_MAX, 2 ** embed_failures / 2)],
    );
  }
}
