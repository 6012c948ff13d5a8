import { pause, Repeater } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import type { Database, EventStore, Sql } from '#event-store';
import type { DeliveryQueue } from '../deliveries/delivery-queue.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import type { ScheduleLedger } from '../schedules/schedule-ledger.ts';
import { scheduleDecider } from '../schedules/schedule.decider.ts';

const DAY_MS = 24 * 3_600_000;
const ROUND_MS = 10 * 60_000;
/** The first round follows the first configuration, so that frequent restarts do not put it off. */
const UNCONFIRMED_PAUSE_MS = 250;
const PRUNE_SIZE_MAX = 200;

/** Children go first, since cancelling finds descendants through their parents. */
const RUN_IS_OVER = `NOT is_open AND due_at_ms IS NULL AND heard_at_ms < $2
  AND NOT EXISTS (SELECT FROM supervisor.runs WHERE tenant = $1 AND parent_run_id = old.id)
  AND NOT EXISTS (SELECT FROM supervisor.schedules WHERE tenant = $1 AND run_id = old.id)`;
const DELIVERY_IS_OVER = 'NOT is_open AND ready_at_ms < $2';
/** A heartbeat's id comes back, and would then take an earlier run for its first. */
const SCHEDULE_IS_OVER = `NOT is_live AND run_id IS NULL AND created_at_ms < $2
  AND NOT EXISTS (SELECT FROM supervisor.runs
    WHERE tenant = $1 AND reference = old.id AND kind IN ('cron', 'heartbeat'))`;

/** Deletes ended runs and deliveries, schedules' history and idle sessions, past their retention. */
export class Pruner extends Repeater {
  constructor(
    private readonly database: Database,
    private readonly events: EventStore,
    private readonly config: ConfigCache,
    private readonly runs: RunQueue,
    private readonly deliveries: DeliveryQueue,
    private readonly schedules: ScheduleLedger,
  ) {
    super('Pruning', ROUND_MS, () => this.prune());
  }

  /** Says whether it deleted anything, in which case there may be more. */
  async prune(): Promise<boolean> {
    if (!this.config.isConfirmed) return pause(UNCONFIRMED_PAUSE_MS).then(() => true);
    const { journal } = await this.config.platform();
    const daysAgo = (days: number): number => this.runs.nowMs - days * DAY_MS;
    const beforeMs = daysAgo(journal.retention_days);
    let deleted = 0;
    for (const tenant of await this.config.tenants()) {
      deleted += await this.runs.prune(tenant, beforeMs, RUN_IS_OVER);
      deleted += await this.deliveries.prune(tenant, beforeMs, DELIVERY_IS_OVER);
      deleted += await this.schedules.prune(tenant, beforeMs, SCHEDULE_IS_OVER);
    }
    deleted += await this.events.compact(this.database, scheduleDecider, new Date(beforeMs));
    deleted += await pruneSessions(this.database, daysAgo(journal.session_retention_days));
    return deleted > 0;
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
