import type { Bus } from '#bus';
import { type Clock, Repeater } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import type { Database } from '#event-store';
import type { DeliveryLedger } from '../deliveries/delivery.ledger.ts';
import type { RunLedger } from '../runs/run.ledger.ts';
import { isEnabled } from './key-scope.ts';

const SWEEP_MS = 500;
const SWEEP_SIZE_MAX = 100;
/** A longer gap between sweeps means that this replica was down, paused or cut off. */
const ABSENCE_MS_MIN = 3_000;
/** Workers could not renew during an absence, so they get this long to come back. */
const RETURN_GRACE_MS = 10_000;

interface Due {
  tenant: string;
  id: string;
}

/** Does what time and configuration call for. Every replica sweeps: the deciders make it once. */
export class Sweeper {
  private readonly repeater = new Repeater('Sweeping runs and deliveries', SWEEP_MS, () =>
    this.sweep(),
  );
  private presentAtMs = -Infinity;
  private backAtMs = 0;

  constructor(
    private readonly database: Database,
    private readonly bus: Bus,
    private readonly config: ConfigCache,
    private readonly clock: Clock,
    private readonly runs: RunLedger,
    private readonly deliveries: DeliveryLedger,
  ) {}

  start(): void {
    this.repeater.start();
  }

  stop(): Promise<void> {
    return this.repeater.stop();
  }

  /** Says whether there may be more to do. One stream's failure does not hold up the others. */
  async sweep(): Promise<boolean> {
    if (!this.bus.isConnected || !this.config.isConfirmed) return false;
    const tenants = await this.config.tenants();
    const { runs, deliveries } = this;
    const disabled = await this.disabledRuns(tenants);
    const wasAbsent = performance.now() - this.presentAtMs > ABSENCE_MS_MIN;
    if (wasAbsent) this.backAtMs = this.clock.now().getTime();
    const steps = [
      ...disabled.map(({ tenant, id }) => async () => {
        await runs.transact(tenant, (tx) => runs.cancel(tx, tenant, id, 'disabled'));
      }),
      ...(await this.dueRuns(tenants)).map(({ tenant, id }) => async () => {
        await runs.transact(tenant, (tx) => runs.lapse(tx, tenant, id));
      }),
      ...(await this.dueDeliveries(tenants)).map(({ tenant, id }) => async () => {
        await deliveries.transact(tenant, (tx) => deliveries.lapse(tx, tenant, id));
      }),
    ];
    const failures: unknown[] = [];
    for (const step of steps) await step().catch((error: unknown) => failures.push(error));
    this.presentAtMs = performance.now();
    if (failures.length > 0) throw failures[0];
    return steps.length >= SWEEP_SIZE_MAX;
  }

  private dueRuns(tenants: string[]): Promise<Due[]> {
    const nowMs = this.clock.now().getTime();
    const sparedBeforeMs = nowMs < this.backAtMs + RETURN_GRACE_MS ? this.backAtMs : 0;
    return this.database.query<Due>(
      `SELECT tenant, id FROM supervisor.runs
       WHERE due_at_ms <= $1 AND tenant = ANY($2) AND NOT (state = 'running' AND heard_at_ms < $3)
       ORDER BY due_at_ms LIMIT $4`,
      [nowMs, tenants, sparedBeforeMs, SWEEP_SIZE_MAX],
    );
  }

  private dueDeliveries(tenants: string[]): Promise<Due[]> {
    return this.database.query<Due>(
      `SELECT tenant, id FROM supervisor.deliveries WHERE due_at_ms <= $1 AND tenant = ANY($2)
       ORDER BY due_at_ms LIMIT $3`,
      [this.clock.now().getTime(), tenants, SWEEP_SIZE_MAX],
    );
  }

  private async disabledRuns(tenants: string[]): Promise<Due[]> {
    const busy = await this.database.query<{ tenant: string; agent_id: string; ids: string[] }>(
      `SELECT tenant, agent_id, (array_agg(id))[1:$2] AS ids FROM supervisor.runs
       WHERE is_open AND tenant = ANY($1) GROUP BY tenant, agent_id`,
      [tenants, SWEEP_SIZE_MAX],
    );
    const disabled: Due[] = [];
    for (const { tenant, agent_id, ids } of busy) {
      if (isEnabled(await this.config.snapshot(tenant), agent_id)) continue;
      // Another replica may have started the run under a newer configuration than this one has.
      await this.config.confirm();
      if (isEnabled(await this.config.snapshot(tenant), agent_id)) continue;
      disabled.push(...ids.map((id) => ({ tenant, id })));
    }
    return disabled;
  }
}
