import type { Transaction } from '../database/database.ts';
import type { EventRow } from './cloud-event.ts';

const REMEMBERED_EVENTS_MAX = 10_000;

interface Commit {
  stream_ids: string[];
  versions: number[];
  refill: boolean;
}

export interface Taken {
  /** In the order of their commits. */
  rows: EventRow[];
  /** Those that are not part of a refill. */
  fresh: EventRow[];
  commits: number;
}

const keyOf = (streamId: string, version: number | undefined): string => `${version} ${streamId}`;

/** The table says what is unpublished. Memory only saves reading back this process's own events. */
export class Outbox {
  private readonly remembered = new Map<string, EventRow>();

  constructor(private readonly table: string) {}

  remember(rows: EventRow[]): void {
    // What another replica has relayed would otherwise stay for ever.
    if (this.remembered.size > REMEMBERED_EVENTS_MAX) this.remembered.clear();
    for (const row of rows) this.remembered.set(keyOf(row.stream_id, row.version), row);
  }

  /** Takes the oldest commits off the outbox, for good once the transaction commits. */
  async take(tx: Transaction, commitsMax: number): Promise<Taken> {
    const commits = await tx.query<Commit>(
      `WITH taken AS (
         DELETE FROM ${this.table}_outbox
         WHERE id = ANY(ARRAY(SELECT id FROM ${this.table}_outbox ORDER BY id LIMIT $1)) RETURNING *)
       SELECT to_json(stream_ids) AS stream_ids, to_json(versions) AS versions, refill
       FROM taken ORDER BY id`,
      [commitsMax],
      `take ${this.table}`,
    );
    const marks = commits.flatMap(({ stream_ids, versions, refill }) =>
      stream_ids.map((streamId, index) => {
        const [version, key] = [versions[index], keyOf(streamId, versions[index])];
        const row = this.remembered.get(key);
        this.remembered.delete(key);
        return { streamId, version, key, refill, row };
      }),
    );
    const read = await this.read(
      tx,
      marks.filter(({ row }) => !row),
    );
    const taken: Taken = { rows: [], fresh: [], commits: commits.length };
    for (const { key, refill, row = read.get(key) } of marks) {
      if (row) taken.rows.push(row);
      if (row && !refill) taken.fresh.push(row);
    }
    return taken;
  }

  private async read(
    tx: Transaction,
    marks: { streamId: string; version: number | undefined }[],
  ): Promise<Map<string, EventRow>> {
    if (marks.length === 0) return new Map();
    const rows = await tx.query<EventRow>(
      `SELECT event.* FROM unnest($1::text[], $2::int[]) AS mark(stream_id, version), LATERAL (
         SELECT stream_id, version, tenant, type, data, traceparent, person, digest,
           to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS at
         FROM ${this.table} WHERE stream_id = mark.stream_id AND version = mark.version LIMIT 1
       ) AS event`,
      [marks.map(({ streamId }) => streamId), marks.map(({ version }) => version)],
    );
    return new Map(rows.map((row) => [keyOf(row.stream_id, row.version), row]));
  }
}
