import { pause, Repeater } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { type Database, pruneHandledEvents } from '#event-store';
import type { TaskLedger } from './task-ledger.ts';

const DAY_MS = 24 * 3_600_000;
const ROUND_MS = 10 * 60_000;
/** The first round follows the first configuration, so that frequent restarts do not put it off. */
const UNCONFIRMED_PAUSE_MS = 250;
/** A task's run is given the results of those that it depends on, so they stay until it is over. */
const IS_OVER = `NOT is_open
  AND NOT EXISTS (SELECT FROM board.errands WHERE tenant = $1 AND task_id = old.id)
  AND id NOT IN (SELECT unnest(depends_on) FROM board.tasks WHERE tenant = $1 AND is_open)`;

/** Deletes finished tasks, and the marks of handled events, past their retention. */
export class TaskPruner extends Repeater {
  constructor(
    private readonly ledger: TaskLedger,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {
    super('Pruning tasks', ROUND_MS, () => this.prune());
  }

  /** Says whether it deleted anything, in which case there may be more. */
  async prune(): Promise<boolean> {
    if (!this.config.isConfirmed) return pause(UNCONFIRMED_PAUSE_MS).then(() => true);
    const { journal } = await this.config.platform();
    const beforeMs = this.ledger.nowMs - journal.retention_days * DAY_MS;
    let deleted = await pruneHandledEvents(this.database, 'board', new Date(beforeMs));
    for (const tenant of await this.config.tenants()) {
      deleted += await this.ledger.prune(tenant, beforeMs, IS_OVER);
    }
    return deleted > 0;
  }
}
