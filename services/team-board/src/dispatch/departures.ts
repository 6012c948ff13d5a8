import { Repeater } from '#concurrency';
import { own, type Snapshot, teamOf } from '#config';
import type { ConfigCache } from '#config-cache';
import type { Database } from '#event-store';
import type { TaskLedger } from '../board/task-ledger.ts';
import type { BoardChange } from '../task/task.types.ts';

const SWEEP_MS = 1_000;
const TASKS_PER_OWNER_MAX = 50;

/** Unfinished tasks. `owner` is empty for those that wait for no member's work. */
interface Holding {
  tenant: string;
  team: string;
  owner: string;
  ids: string[];
}

function changeFor(snapshot: Snapshot, { team, owner }: Holding): BoardChange | undefined {
  if (!own(snapshot.config.teams, team)) return { type: 'team_removed' };
  const hasLeft = owner !== '' && teamOf(snapshot, owner)?.name !== team;
  return hasLeft ? { type: 'member_left', agentId: owner } : undefined;
}

/** Ends the tasks that nobody is left to do, because their owner or their team was removed. */
export class Departures {
  private readonly repeater = new Repeater('Following the teams', SWEEP_MS, () => this.sweep());
  private stopListening?: () => void;

  constructor(
    private readonly ledger: TaskLedger,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  start(): void {
    this.stopListening = this.config.onChange(() => this.repeater.wake());
    this.repeater.start();
  }

  stop(): Promise<void> {
    this.stopListening?.();
    return this.repeater.stop();
  }

  private async sweep(): Promise<boolean> {
    if (!this.config.isConfirmed) return false;
    const holdings = await this.database.query<Holding>(
      `SELECT tenant, team, CASE WHEN status IN ('pending', 'blocked', 'in_progress')
           THEN owner ELSE '' END AS owner, (array_agg(id ORDER BY position DESC))[1:$2] AS ids
       FROM board.tasks WHERE is_open AND tenant = ANY($1) GROUP BY 1, 2, 3`,
      [await this.config.tenants(), TASKS_PER_OWNER_MAX],
    );
    let hasMore = false;
    for (const holding of holdings) {
      const { tenant, ids } = holding;
      if (!changeFor(await this.config.snapshot(tenant), holding)) continue;
      // Another replica may have made the task under a newer configuration than this one has.
      await this.config.confirm();
      const change = changeFor(await this.config.snapshot(tenant), holding);
      if (!change) continue;
      for (const id of ids) await this.ledger.change({ tenant, id }, change);
      hasMore ||= ids.length === TASKS_PER_OWNER_MAX;
    }
    return hasMore;
  }
}
