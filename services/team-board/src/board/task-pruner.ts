import { type Clock, pause, Repeater } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { type Database, pruneHandledEvents } from '#event-store';
import type { TaskLedger } from './task-ledger.ts';

const DAY_MS = 24 * 3_600_000;
const ROUND_MS = 10 * 60_000;
/** The first round follows the first configuration, so that frequent restarts do not put it off. */
const UNCONFIRMED_PAUSE_MS = 250;
const PRUNE_SIZE_MAX = 200;

const KEY = `'task/' || $1 || '/' || old.id`;
/** A task's run is given the results of those that it depends on, so they stay until it is over. */
const FINISHED = `
  SELECT id, ${KEY} AS key FROM board.tasks old WHERE tenant = $1 AND NOT is_open
    AND NOT EXISTS (SELECT FROM board.events WHERE stream_id = ${KEY} AND at >= $2)
    AND NOT EXISTS (SELECT FROM board.events_outbox WHERE ${KEY} = ANY(stream_ids))
    AND NOT EXISTS (SELECT FROM board.errands WHERE tenant = $1 AND task_id = old.id)
    AND id NOT IN (SELECT unnest(depends_on) FROM board.tasks WHERE tenant = $1 AND is_open)`;

/** Deletes finished tasks, and the marks of handled events, past their retention. */
export class TaskPruner {
  private readonly repeater = new Repeater('Pruning tasks', ROUND_MS, () => this.prune());

  constructor(
    private readonly ledger: TaskLedger,
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly clock: Clock,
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
    const before = new Date(this.clock.now().getTime() - journal.retention_days * DAY_MS);
    let deleted = await pruneHandledEvents(this.database, 'board', before);
    for (const tenant of await this.config.tenants())
      deleted += await this.pruneTasks(tenant, before);
    return deleted > 0;
  }

  private async pruneTasks(tenant: string, before: Date): Promise<number> {
    // The search takes no lock. What it found is judged again under the tenant's.
    const search = `${FINISHED} LIMIT ${PRUNE_SIZE_MAX}`;
    const found = await this.database.query<{ id: string }>(search, [tenant, before]);
    if (found.length === 0) return 0;
    const rows = await this.ledger.transact(tenant, (tx) =>
      tx.query(
        `WITH doomed AS (${FINISHED} AND id = ANY($3)),
           history AS (DELETE FROM board.events WHERE stream_id IN (SELECT key FROM doomed))
         DELETE FROM board.tasks WHERE tenant = $1 AND id IN (SELECT id FROM doomed) RETURNING 1`,
        [tenant, before, found.map(({ id }) => id)],
      ),
    );
    return rows.length;
  }
}
