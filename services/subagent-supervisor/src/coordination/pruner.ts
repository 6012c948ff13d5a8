import { type Clock, pause, Repeater } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import type { Database, EventStore, Sql } from '#event-store';
import type { DeliveryQueue } from '../deliveries/delivery-queue.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import { scheduleDecider } from '../schedules/schedule.decider.ts';

const DAY_MS = 24 * 3_600_000;
const ROUND_MS = 10 * 60_000;
/** The first round follows the first configuration, so that frequent restarts do not put it off. */
const UNCONFIRMED_PAUSE_MS = 250;
const PRUNE_SIZE_MAX = 200;

/** Which rows of each projection are over, and needed by nothing else. `$2` is the cutoff. */
const FINISHED = [
  {
    type: 'run',
    table: 'runs',
    // Children go first, since cancelling finds descendants through their parents.
    where: `NOT is_open AND due_at_ms IS NULL AND heard_at_ms < $2
      AND NOT EXISTS (SELECT FROM supervisor.runs WHERE tenant = $1 AND parent_run_id = old.id)
      AND NOT EXISTS (SELECT FROM supervisor.schedules WHERE tenant = $1 AND run_id = old.id)`,
  },
  { type: 'delivery', table: 'deliveries', where: 'NOT is_open AND ready_at_ms < $2' },
  {
    type: 'schedule',
    table: 'schedules',
    // A heartbeat's id comes back, and would then take an earlier run for its first.
    where: `NOT is_live AND run_id IS NULL AND created_at_ms < $2
      AND NOT EXISTS (SELECT FROM supervisor.runs
        WHERE tenant = $1 AND reference = old.id AND kind IN ('cron', 'heartbeat'))`,
  },
];

/** Deletes ended runs and deliveries, schedules' history and idle sessions, past their retention. */
export class Pruner {
  private readonly repeater = new Repeater('Pruning', ROUND_MS, () => this.prune());

  constructor(
    private readonly database: Database,
    private readonly events: EventStore,
    private readonly config: ConfigCache,
    private readonly clock: Clock,
    private readonly runs: RunQueue,
    private readonly deliveries: DeliveryQueue,
  ) {}

  start(): void {
    this.repeater.start();
  }

  stop(): Promise<void> {
    return this.repeater.stop();
  }

  /** Says whether it deleted anything, in which case there may be more. */
  async prune(): Promise<boolean> {
    if (!this.config.isConfirmed) return pause(UNCONFIRMED_PAUSE_MS).then(() => true);
    const { journal } = await this.config.platform();
    const daysAgo = (days: number): number => this.clock.now().getTime() - days * DAY_MS;
    let deleted = 0;
    for (const tenant of await this.config.tenants()) {
      for (const kind of FINISHED) {
        deleted += await this.pruneStreams(tenant, kind, daysAgo(journal.retention_days));
      }
    }
    const before = new Date(daysAgo(journal.retention_days));
    deleted += await this.events.compact(this.database, scheduleDecider, before);
    deleted += await pruneSessions(this.database, daysAgo(journal.session_retention_days));
    return deleted > 0;
  }

  private async pruneStreams(
    tenant: string,
    { type, table, where }: (typeof FINISHED)[number],
    beforeMs: number,
  ): Promise<number> {
    const key = `'${type}/' || $1 || '/' || old.id`;
    const old = `SELECT id, ${key} AS key FROM supervisor.${table} old WHERE tenant = $1 AND ${where}
      AND NOT EXISTS (SELECT FROM supervisor.events WHERE stream_id = ${key} AND at >= $3)
      AND NOT EXISTS (SELECT FROM supervisor.events_outbox WHERE ${key} = ANY(stream_ids))`;
    const values = [tenant, beforeMs, new Date(beforeMs)];
    // The search takes no lock. What it found is judged again under the tenant's.
    const found = await this.database.query<{ id: string }>(
      `${old} LIMIT ${PRUNE_SIZE_MAX}`,
      values,
    );
    if (found.length === 0) return 0;
    return this.runs.transact(tenant, async (tx) => {
      await this.deliveries.lock(tx, tenant);
      const rows = await tx.query(
        `WITH doomed AS (${old} AND id = ANY($4)),
           history AS (DELETE FROM supervisor.events WHERE stream_id IN (SELECT key FROM doomed))
         DELETE FROM supervisor.${table} WHERE tenant = $1 AND id IN (SELECT id FROM doomed)
         RETURNING 1`,
        [...values, found.map(({ id }) => id)],
      );
      return rows.length;
    });
  }
}

async function pruneSessions(sql: Sql, beforeMs: number): Promise<number> {
  const rows = await sql.query(
    `WITH idle AS (
       DELETE FROM supervisor.sessions WHERE (tenant, id) IN (
         SELECT tenant, id FROM supervisor.sessions WHERE updated_at < $1
         LIMIT $2 FOR UPDATE SKIP LOCKED)
       RETURNING tenant, id),
     transcripts AS (
       DELETE FROM supervisor.session_messages WHERE (tenant, session_id) IN (TABLE idle))
     SELECT FROM idle`,
    [new Date(beforeMs), PRUNE_SIZE_MAX],
  );
  return rows.length;
}
