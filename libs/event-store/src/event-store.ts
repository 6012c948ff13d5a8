import { createHash, randomUUID } from 'node:crypto';
import type { Clock } from '#concurrency';
import { Fault, ok, type Result } from '#contracts';
import { currentTrace, isTracing } from '#telemetry';
import type { Cipher } from './cipher.ts';
import { LOCK_SQL, type Sql, type Transaction } from './database/database.ts';
import type { Schema } from './database/migrate.ts';
import type { Decider, DomainEvent, Projection, Recorded, Stream } from './decider.ts';

const REBUILD_PAGE_SIZE = 500;
const COMPACT_SIZE_MAX = 1_000;

export interface Loaded<State> {
  state: State;
  /** 0 for a stream with no events. */
  version: number;
}

export interface Executed<State, Event> extends Loaded<State> {
  before: State;
  events: Event[];
}

type Folder<State, Event extends DomainEvent> = Omit<Decider<State, never, Event>, 'decide'>;

interface StoredEvent {
  version: number;
  type: string;
  at: Date;
  data: string;
  payload: string | null;
}

const keyOf = (streamType: string, { tenant, id }: Stream): string =>
  `${streamType}/${tenant}/${id}`;

const unwritten = <State>({ initial }: { initial: State }): Loaded<State> => ({
  state: initial,
  version: 0,
});

/** One schema's event streams. An event, its projections and its outbox mark commit together. */
export class EventStore {
  private readonly table: string;
  private readonly projections: Projection[];

  constructor(
    schema: Schema,
    private readonly cipherOf: (tenant: string) => Promise<Cipher>,
    private readonly clock: Clock,
    private readonly onCommit: () => void = () => undefined,
  ) {
    this.table = `${schema.name}.events`;
    this.projections = schema.events?.projections ?? [];
  }

  /**
   * Locks the stream, decides on its state, and appends. A refusal records nothing. A stream that
   * the caller knows to be new is not read.
   */
  async execute<State, Command, Event extends DomainEvent>(
    tx: Transaction,
    decider: Decider<State, Command, Event>,
    stream: Stream,
    command: Command,
    { isNew = false } = {},
  ): Promise<Result<Executed<State, Event>>> {
    if (!isNew) await tx.lock(keyOf(decider.streamType, stream));
    const loaded = isNew ? unwritten(decider) : await this.load(tx, decider, stream);
    const decision = decider.decide(command, loaded.state);
    if (!decision.ok) return decision;
    const events = decision.value;
    const after = await this.append(tx, decider, stream, loaded, events);
    return ok({ ...after, before: loaded.state, events });
  }

  async load<State, Event extends DomainEvent>(
    sql: Sql,
    decider: Folder<State, Event>,
    { tenant, id }: Stream,
  ): Promise<Loaded<State>> {
    return (await this.loadAll(sql, decider, tenant, [id])).get(id) ?? unwritten(decider);
  }

  /** Those of the streams that have events, by id, in one round trip. */
  async loadAll<State, Event extends DomainEvent>(
    sql: Sql,
    decider: Folder<State, Event>,
    tenant: string,
    ids: string[],
  ): Promise<Map<string, Loaded<State>>> {
    const loaded = new Map<string, Loaded<State>>();
    if (ids.length === 0) return loaded;
    const { streamType, checkpoints = [] } = decider;
    const rows = await sql.query<StoredEvent & { id: string }>(
      `SELECT wanted.id, event.* FROM unnest($2::text[]) AS wanted(id), LATERAL (
         SELECT version, type, at, data, payload FROM ${this.table}
         WHERE stream_id = $1 || wanted.id AND version >= coalesce((
           SELECT max(version) FROM ${this.table}
           WHERE stream_id = $1 || wanted.id AND type = ANY($3)), 0)
         ORDER BY version) AS event
       ORDER BY version`,
      [
        keyOf(streamType, { tenant, id: '' }),
        [...new Set(ids)],
        checkpoints.map((type) => `${streamType}.${type}`),
      ],
      `load ${this.table}`,
    );
    const cipher = await this.cipherFor(tenant, rows);
    for (const { id, ...row } of rows) {
      const event = opened<Event>(row, keyOf(streamType, { tenant, id }), cipher);
      const { state } = loaded.get(id) ?? unwritten(decider);
      loaded.set(id, { state: decider.evolve(state, event), version: row.version });
    }
    return loaded;
  }

  /** A page of a stream's history, oldest first. */
  async read<Event extends DomainEvent>(
    sql: Sql,
    streamType: string,
    stream: Stream,
    { afterVersion = 0, limit = 1_000 } = {},
  ): Promise<Recorded<Event>[]> {
    const key = keyOf(streamType, stream);
    const rows = await sql.query<StoredEvent>(
      `SELECT version, type, at, data, payload FROM ${this.table}
       WHERE stream_id = $1 AND version > $2 ORDER BY version LIMIT $3`,
      [key, afterVersion, limit],
    );
    const cipher = await this.cipherFor(stream.tenant, rows);
    return rows.map((row) => opened(row, key, cipher));
  }

  /** The trace in which a stream began, for work that follows from it later. */
  async traceOf(sql: Sql, streamType: string, stream: Stream): Promise<string | undefined> {
    if (!isTracing()) return undefined;
    const [first] = await sql.query<{ traceparent: string | null }>(
      `SELECT traceparent FROM ${this.table} WHERE stream_id = $1 AND version = 1`,
      [keyOf(streamType, stream)],
    );
    return first?.traceparent ?? undefined;
  }

  /** Throws `conflict` when the stream has moved past `expected`. */
  async append<State, Event extends DomainEvent>(
    tx: Transaction,
    decider: Folder<State, Event>,
    stream: Stream,
    expected: Loaded<State>,
    events: Event[],
  ): Promise<Loaded<State>> {
    if (events.length === 0) return expected;
    const cipher = await this.cipherOf(stream.tenant);
    const state = events.reduce((before, event) => decider.evolve(before, event), expected.state);
    const owned = { ...stream, userId: stream.userId || decider.userOf?.(state) };
    await this.insert(tx, decider.streamType, owned, expected.version, events, cipher);
    for (const projection of this.projections) {
      if (projection.decider.streamType !== decider.streamType) continue;
      await projection.save(tx, stream, state, cipher);
    }
    tx.afterCommit(this.onCommit);
    return { state, version: expected.version + events.length };
  }

  /** Clears one user's payloads and projects their streams again. Returns how many there were. */
  async erase(tx: Transaction, tenant: string, userId: string): Promise<number> {
    const person = (await this.cipherOf(tenant)).person(userId);
    const rows = await tx.query<{ stream_id: string }>(
      `UPDATE ${this.table} SET payload = NULL
       WHERE tenant = $1 AND person = $2 AND payload IS NOT NULL RETURNING stream_id`,
      [tenant, person],
    );
    for (const key of [...new Set(rows.map((row) => row.stream_id))].sort()) {
      await tx.lock(key);
      await this.project(tx, key);
    }
    return rows.length;
  }

  /** Deletes old events that a later checkpoint has made needless. Returns how many. */
  async compact(
    sql: Sql,
    decider: { streamType: string; checkpoints?: readonly string[] },
    before: Date,
  ): Promise<number> {
    const { streamType, checkpoints = [] } = decider;
    const rows = await sql.query(
      `DELETE FROM ${this.table} WHERE (stream_id, version) IN (
         SELECT stream_id, version FROM ${this.table} old
         WHERE stream_id >= $1::text || '/' AND stream_id < $1::text || '0' AND at < $2
           AND EXISTS (SELECT FROM ${this.table}
             WHERE stream_id = old.stream_id AND version > old.version AND type = ANY($3))
           AND NOT EXISTS (SELECT FROM ${this.table}_outbox WHERE old.stream_id = ANY(stream_ids))
         LIMIT $4) RETURNING 1`,
      [streamType, before, checkpoints.map((type) => `${streamType}.${type}`), COMPACT_SIZE_MAX],
    );
    return rows.length;
  }

  /** Empties every projection and fills it again from the events. Appends wait meanwhile. */
  async rebuild(tx: Transaction): Promise<void> {
    await tx.query(`LOCK TABLE ${this.table} IN SHARE MODE`);
    for (const table of this.projections.flatMap(({ tables }) => tables)) {
      await tx.query(`DELETE FROM ${table}`);
    }
    for (let after: string | undefined = ''; after !== undefined;) {
      const page: { stream_id: string }[] = await tx.query(
        `SELECT DISTINCT stream_id FROM ${this.table} WHERE stream_id > $1 ORDER BY 1 LIMIT $2`,
        [after, REBUILD_PAGE_SIZE],
      );
      for (const { stream_id } of page) await this.project(tx, stream_id);
      after = page.at(-1)?.stream_id;
    }
  }

  private async project(tx: Transaction, key: string): Promise<void> {
    const [streamType, tenant = '', ...rest] = key.split('/');
    const stream = { tenant, id: rest.join('/') };
    for (const projection of this.projections) {
      if (projection.decider.streamType !== streamType) continue;
      const { state } = await this.load(tx, projection.decider, stream);
      await projection.save(tx, stream, state, await this.cipherOf(tenant));
    }
  }

  private async insert(
    tx: Transaction,
    streamType: string,
    stream: Stream,
    expectedVersion: number,
    events: DomainEvent[],
    cipher: Cipher,
  ): Promise<void> {
    const key = keyOf(streamType, stream);
    const rows = events.map(({ type, data, payload }, index) => {
      const sealed = payload && cipher.seal(JSON.stringify(payload), key);
      return {
        version: expectedVersion + index + 1,
        id: randomUUID(),
        type: `${streamType}.${type}`,
        data: JSON.stringify(data),
        payload: sealed,
        // The random IV in the sealed text salts the digest.
        digest: sealed && createHash('sha256').update(sealed).digest('base64url'),
      };
    });
    const person = cipher.person(stream.userId ?? '') || null;
    // Every append holds the lock, so that reading back waits for a commit that is still on its way.
    const inserted = await tx.query(
      `WITH held AS MATERIALIZED (${LOCK_SQL}), appended AS (
         INSERT INTO ${this.table}
           (stream_id, tenant, at, traceparent, person, version, id, type, data, digest, payload)
         SELECT $1, $2, $3, $4, $5, event.* FROM held, json_to_recordset($6)
           AS event(version int, id uuid, type text, data text, digest text, payload text)
         WHERE $7 = (SELECT coalesce(max(version), 0) FROM ${this.table} WHERE stream_id = $1)
         ON CONFLICT DO NOTHING RETURNING stream_id, version)
       INSERT INTO ${this.table}_outbox (stream_ids, versions)
       SELECT array_agg(stream_id), array_agg(version) FROM appended HAVING count(*) = $8
       RETURNING id`,
      [
        key,
        stream.tenant,
        this.clock.now(),
        currentTrace().traceparent,
        person,
        JSON.stringify(rows),
        expectedVersion,
        rows.length,
      ],
      `appended ${this.table}`,
    );
    if (inserted.length === 0) {
      throw new Fault('conflict', `This ${streamType} changed meanwhile. Read it again and retry.`);
    }
    tx.proveBy(async (later) => {
      await later.lock(key);
      const sql = `SELECT FROM ${this.table} WHERE stream_id = $1 AND id = $2`;
      return (await later.query(sql, [key, rows[0]?.id])).length > 0;
    });
  }

  private async cipherFor(tenant: string, rows: StoredEvent[]): Promise<Cipher | undefined> {
    return rows.some(({ payload }) => payload !== null) ? this.cipherOf(tenant) : undefined;
  }
}

function opened<Event extends DomainEvent>(
  { version, at, type, data, payload }: StoredEvent,
  key: string,
  cipher: Cipher | undefined,
): Recorded<Event> {
  const event = { type: type.slice(type.indexOf('.') + 1), data: JSON.parse(data), version, at };
  const text = payload && cipher && { payload: JSON.parse(cipher.open(payload, key)) };
  return { ...event, ...text } as Recorded<Event>;
}
