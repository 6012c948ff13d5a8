import { Repeater } from '#concurrency';
import { agentOf } from '#config';
import type { ConfigCache } from '#config-cache';
import type { Database } from '#event-store';
import { isEnabled } from '../coordination/key-scope.ts';
import type { ScheduleLedger } from './schedule-ledger.ts';

const SWEEP_MS = 250;
const SCHEDULES_PER_AGENT_MAX = 50;

interface Batch {
  tenant: string;
  agent_id: string;
  /** Whether their runs have ended. Otherwise their time has come. */
  ended: boolean;
  ids: string[];
}

/** Fires what is due, and settles what has run. Every replica sweeps: the decider makes it once. */
export class Scheduler extends Repeater {
  constructor(
    private readonly ledger: ScheduleLedger,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {
    super('Sweeping schedules', SWEEP_MS, () => this.sweep());
  }

  /** Says whether there may be more to do. One schedule's failure does not hold up the others. */
  async sweep(): Promise<boolean> {
    if (!this.config.isConfirmed) return false;
    const failures: unknown[] = [];
    let hasMore = false;
    for (const { tenant, agent_id, ended, ids } of await this.batches()) {
      const snapshot = await this.config.snapshot(tenant);
      // Those of a disabled agent wait. Advancing disables those of one that is gone.
      if (!ended && agentOf(snapshot, agent_id) && !isEnabled(snapshot, agent_id)) continue;
      hasMore ||= ended || ids.length === SCHEDULES_PER_AGENT_MAX;
      for (const id of ids) {
        await this.ledger
          .transact(tenant, async (tx) => {
            if (ended) await this.ledger.settle(tx, { tenant, id });
            else await this.ledger.advance(tx, { tenant, id });
          })
          .catch((error: unknown) => failures.push(error));
      }
    }
    if (failures.length > 0) throw failures[0];
    return hasMore;
  }

  private async batches(): Promise<Batch[]> {
    return this.database.query<Batch>(
      `SELECT tenant, agent_id, ended, (array_agg(id ORDER BY due_at_ms))[1:$3] AS ids FROM (
         SELECT tenant, agent_id, id, due_at_ms, false AS ended FROM supervisor.schedules
         WHERE due_at_ms <= $1
         UNION ALL
         SELECT job.tenant, job.agent_id, job.id, 0, true FROM supervisor.schedules job
         JOIN supervisor.runs ON runs.tenant = job.tenant AND runs.id = job.run_id AND NOT is_open
       ) AS waiting WHERE tenant = ANY($2) GROUP BY tenant, agent_id, ended`,
      [this.ledger.nowMs, await this.config.tenants(), SCHEDULES_PER_AGENT_MAX],
    );
  }
}
