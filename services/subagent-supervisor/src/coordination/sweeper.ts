import { type Clock, Repeater } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import type { Database, Place } from '#event-store';
import type { DeliveryQueue } from '../deliveries/delivery-queue.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import { isEnabled } from './key-scope.ts';
import type { Outages } from './outages.ts';

const SWEEP_MS = 500;
const SWEEP_SIZE_MAX = 100;
/** An outage of a third of a lease, or of this long, may have cost its holder a renewal. */
const HARMLESS_MS_MAX = 3_000;

/** `$1` is now, and `$4` the recent outages. `$5` is when requests last got through. */
const OUTAGES = 'json_to_recordset($4) AS outage(length_ms bigint, ended_at_ms bigint)';
const DUE_RUNS = `
  SELECT tenant, id FROM supervisor.runs
  WHERE due_at_ms <= $1 AND tenant = ANY($2) AND (state <> 'running' OR due_at_ms <= $5 AND NOT EXISTS (
    SELECT FROM ${OUTAGES} WHERE heard_at_ms < ended_at_ms
      AND length_ms >= least((due_at_ms - heard_at_ms) / 3, ${HARMLESS_MS_MAX})
      AND $1 < ended_at_ms + greatest((due_at_ms - heard_at_ms) / 2, length_ms)))
  ORDER BY due_at_ms LIMIT $3`;
const DUE_DELIVERIES = `
  SELECT tenant, id FROM supervisor.deliveries
  WHERE due_at_ms <= $1 AND tenant = ANY($2) AND due_at_ms <= $5 AND NOT EXISTS (
    SELECT FROM ${OUTAGES} WHERE ready_at_ms < ended_at_ms AND $1 < ended_at_ms + length_ms)
  ORDER BY due_at_ms LIMIT $3`;

/** Does what time and configuration call for. Every replica sweeps: the deciders make it once. */
export class Sweeper extends Repeater {
  constructor(
    private readonly database: Database,
    private readonly outages: Outages,
    private readonly config: ConfigCache,
    private readonly clock: Clock,
    private readonly runs: RunQueue,
    private readonly deliveries: DeliveryQueue,
  ) {
    super('Sweeping runs and deliveries', SWEEP_MS, () => this.sweep());
  }

  /** Says whether there may be more to do. One stream's failure does not hold up the others. */
  async sweep(): Promise<boolean> {
    if (!this.config.isConfirmed) return false;
    const tenants = await this.config.tenants();
    const { runs, deliveries } = this;
    const disabled = await this.disabledRuns(tenants);
    const steps = [
      ...disabled.map(({ tenant, id }) => async () => {
        await runs.transact(tenant, (tx) => runs.cancel(tx, tenant, id, 'disabled'));
      }),
      ...(await this.due(DUE_RUNS, tenants)).map(({ tenant, id }) => async () => {
        await runs.transact(tenant, (tx) => runs.lapse(tx, { tenant, id }));
      }),
      ...(await this.due(DUE_DELIVERIES, tenants)).map(({ tenant, id }) => async () => {
        await deliveries.transact(tenant, (tx) => deliveries.lapse(tx, { tenant, id }));
      }),
    ];
    const failures: unknown[] = [];
    for (const step of steps) {
      await step().catch((error: unknown) => failures.push(error));
      this.outages.noteSign('database', SWEEP_MS);
    }
    if (failures.length > 0) throw failures[0];
    return steps.length >= SWEEP_SIZE_MAX;
  }

  private async due(sql: string, tenants: string[]): Promise<Place[]> {
    const { outages } = this;
    outages.noteSign('database', SWEEP_MS);
    const recent = JSON.stringify(outages.recent);
    const values = [
      this.clock.now().getTime(),
      tenants,
      SWEEP_SIZE_MAX,
      recent,
      outages.reachedAtMs,
    ];
    return this.database.query<Place>(sql, values);
  }

  private async disabledRuns(tenants: string[]): Promise<Place[]> {
    const busy = await this.database.query<{ tenant: string; agent_id: string; ids: string[] }>(
      `SELECT tenant, agent_id, (array_agg(id))[1:$2] AS ids FROM supervisor.runs
       WHERE is_open AND tenant = ANY($1) GROUP BY tenant, agent_id`,
      [tenants, SWEEP_SIZE_MAX],
    );
    const disabled: Place[] = [];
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
