import { planeTime, Repeater } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { isFault } from '#contracts';
import type { Database, Transaction } from '#event-store';
import type { Checkpoints } from './audit/checkpoints.ts';
import { recordIdAt } from './record-id.ts';
import { DAY_MS } from './usage/lines.ts';
import { countUsage } from './usage/usage-days.ts';

const ROUND_MS = 10 * 60_000;
const DAYS_AHEAD = 7;
const PRUNE_SIZE = 10_000;
const LOCK = 'gateway partitions';

const partitionOf = (day: number): string =>
  `call_events_${new Date(day * DAY_MS).toISOString().slice(0, 10).replaceAll('-', '')}`;

const dayOf = (partition: string): number =>
  Date.parse(partition.replace(/^call_events_(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3')) / DAY_MS;

/** Makes the journal's daily partitions ahead of time, and drops those past their retention. */
export class Retention {
  private readonly repeater = new Repeater('Journal retention', ROUND_MS, () => this.round());
  private stopped = false;

  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly checkpoints: Checkpoints,
  ) {}

  async start(): Promise<void> {
    await this.prepare(planeTime.nowMs());
    this.repeater.start();
  }

  stop(): Promise<void> {
    this.stopped = true;
    return this.repeater.stop();
  }

  async prepare(nowMs: number): Promise<void> {
    const today = Math.floor(nowMs / DAY_MS);
    await this.database.transaction(async (tx) => {
      await tx.lock(LOCK);
      const existing = await this.days(tx);
      for (let day = today - 1; day <= today + DAYS_AHEAD; day += 1) {
        if (existing.includes(day)) continue;
        const table = `gateway.${partitionOf(day)}`;
        const [from, to] = [day, day + 1].map((bound) => recordIdAt(bound * DAY_MS));
        // Attaching, unlike creating in place, does not block the calls under way.
        await tx.query(`
          CREATE TABLE ${table} (LIKE gateway.call_events);
          ALTER TABLE gateway.call_events ATTACH PARTITION ${table}
          FOR VALUES FROM ('${from}') TO ('${to}')`);
      }
    });
  }

  /** Oldest first, and it stops at a day with an open call or an unpublished event. */
  async prune(beforeMs: number): Promise<void> {
    for (const day of await this.days(this.database)) {
      const end = recordIdAt((day + 1) * DAY_MS);
      if ((day + 1) * DAY_MS > beforeMs || (await this.isInUse(end))) return;
      while (await countUsage(this.database, end)) if (this.stopped) return;
      await this.checkpoints.advance((day + 1) * DAY_MS);
      // Ids go first, so that no id is ever known without its events.
      while (await this.forgetIds(end)) if (this.stopped) return;
      await this.database.transaction(async (tx) => {
        await tx.lock(LOCK);
        await tx.query(
          `SET LOCAL lock_timeout = '1s'; DROP TABLE IF EXISTS gateway.${partitionOf(day)}`,
        );
      });
    }
  }

  private async round(): Promise<void> {
    await this.prepare(planeTime.nowMs());
    await this.database.query(
      `DELETE FROM gateway.rate_windows WHERE scope IN (
         SELECT scope FROM gateway.rate_windows
         WHERE times_ms[cardinality(times_ms)] < (extract(epoch FROM now()) - 3600) * 1000
         FOR UPDATE SKIP LOCKED)`,
    );
    const platform = await this.config.platform().catch((error: unknown) => {
      if (!isFault(error, 'unavailable')) throw error;
    });
    if (platform) await this.prune(planeTime.nowMs() - platform.journal.retention_days * DAY_MS);
  }

  private async days(sql: Database | Transaction): Promise<number[]> {
    const rows = await sql.query<{ relname: string }>(
      `SELECT relname FROM pg_inherits JOIN pg_class ON oid = inhrelid
       WHERE inhparent = 'gateway.call_events'::regclass ORDER BY relname`,
    );
    return rows.map(({ relname }) => dayOf(relname));
  }

  private async isInUse(end: string): Promise<boolean> {
    const rows = await this.database.query(
      `SELECT WHERE EXISTS (SELECT FROM gateway.open_calls WHERE record_id < $1)
         OR EXISTS (SELECT FROM gateway.call_events_outbox, unnest(stream_ids) AS stream_id
           WHERE stream_id COLLATE "C" < $1)`,
      [end],
    );
    return rows.length > 0;
  }

  /** Returns whether there may be more. */
  private async forgetIds(end: string): Promise<boolean> {
    const rows = await this.database.query(
      `DELETE FROM gateway.call_ids WHERE record_id = ANY(ARRAY(
         SELECT record_id FROM gateway.call_ids WHERE record_id < $1 ORDER BY 1 LIMIT $2))
       RETURNING 1`,
      [end, PRUNE_SIZE],
    );
    return rows.length > 0;
  }
}
