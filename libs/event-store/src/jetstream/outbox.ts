import type { Sql, Transaction } from '../database/database.ts';
import type { EventRow } from './cloud-event.ts';
import { noPurgeOwedSql } from './purges.ts';

const REMEMBERED_EVENTS_MAX = 10_000;

export const COMMITS_PER_ROUND_MAX = 64;
/** Of an outbox's rows, as a `Commit`. */
export const COMMIT_COLUMNS = 'to_json(stream_ids) AS stream_ids, to_json(versions) AS versions';

export interface EventTable {
  /** With its schema. */
  name: string;
  streamTypes: string[];
}

export interface Commit {
  stream_ids: string[];
  versions: number[];
}

export interface Taken {
  /** In the order of their commits. */
  rows: EventRow[];
  hasMore: boolean;
  /** Whether another replica may publish to the same JetStream stream meanwhile. */
  isShared?: boolean;
}

const keyOf = (streamId: string, version: number | undefined): string => `${version} ${streamId}`;

/** The table says what is unpublished. Memory only saves reading back this process's own events. */
export class Outbox {
  private readonly remembered = new Map<string, EventRow>();

  constructor(readonly table: EventTable) {}

  /** Takes events that were committed, exactly as they are stored. */
  remember(rows: EventRow[]): void {
    // What another replica has relayed would otherwise stay for ever.
    if (this.remembered.size > REMEMBERED_EVENTS_MAX) this.remembered.clear();
    for (const row of rows) this.remembered.set(keyOf(row.stream_id, row.version), row);
  }

  /**
   * Takes the oldest commits off the outbox, for good once the transaction commits. One replica does
   * so at a time, which keeps each stream in order.
   */
  async take(tx: Transaction, _hasNewRefill: boolean): Promise<Taken> {
    const isOurTurn = await tx.tryLock(`relay ${this.table.name}`);
    return isOurTurn ? this.takeWhere(tx, 'true') : { rows: [], hasMore: false };
  }

  /** The events of those commits that still exist, in order. */
  async eventsOf(sql: Sql, commits: Commit[]): Promise<EventRow[]> {
    const marks = commits.flatMap(({ stream_ids, versions }) =>
      stream_ids.map((streamId, index) => {
        const version = versions[index];
        return { streamId, version, row: this.remembered.get(keyOf(streamId, version)) };
      }),
    );
    const read = await this.read(
      sql,
      marks.filter(({ row }) => !row),
    );
    return marks
      .map(({ streamId, version, row }) => row ?? read.get(keyOf(streamId, version)))
      .filter((row) => row !== undefined);
  }

  /** An outbox has one condition, whose values start at `$2`. */
  protected async takeWhere(tx: Sql, condition: string, values: unknown[] = []): Promise<Taken> {
    const { name, streamTypes } = this.table;
    const commits = await tx.query<Commit>(
      `WITH taken AS (
         DELETE FROM ${name}_outbox WHERE id = ANY(ARRAY(
           SELECT id FROM ${name}_outbox WHERE ${condition} AND ${noPurgeOwedSql(name, '$1')}
           ORDER BY id LIMIT ${COMMITS_PER_ROUND_MAX})) RETURNING *)
       SELECT ${COMMIT_COLUMNS} FROM taken ORDER BY id`,
      [streamTypes, ...values],
      `take ${name}`,
    );
    const rows = await this.eventsOf(tx, commits);
    for (const row of rows) this.remembered.delete(keyOf(row.stream_id, row.version));
    return { rows, hasMore: commits.length === COMMITS_PER_ROUND_MAX };
  }

  private async read(
    sql: Sql,
    marks: { streamId: string; version: number | undefined }[],
  ): Promise<Map<string, EventRow>> {
    if (marks.length === 0) return new Map();
    const rows = await sql.query<EventRow>(
      `SELECT event.* FROM unnest($1::text[], $2::int[]) AS mark(stream_id, version), LATERAL (
         SELECT stream_id, version, tenant, type, data, traceparent, person, digest,
           to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS at
         FROM ${this.table.name} WHERE stream_id = mark.stream_id AND version = mark.version LIMIT 1
       ) AS event`,
      [marks.map(({ streamId }) => streamId), marks.map(({ version }) => version)],
    );
    return new Map(rows.map((row) => [keyOf(row.stream_id, row.version), row]));
  }
}
