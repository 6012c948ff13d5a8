import type { Clock } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { Fault, unwrap } from '#contracts';
import type { EventStore, SerialTransactions, Sql, Transaction } from '#event-store';
import { counter } from '#telemetry';
import type { Changes } from '../coordination/changes.ts';
import { idOf, isId } from '../coordination/ids.ts';
import { isOpen, type RunChange, runDecider } from './run.decider.ts';
import { briefOf, metadataOf } from './run-order.ts';
import { reportOf } from './run-report.ts';
import type { CancelCause, Run, RunOrder } from './run.types.ts';

const OPEN_RUNS_PER_TENANT_MAX = 10_000;

const countEnded = counter('toolplane.runs.ended', 'Runs that have ended, by kind and state.');

const lockOf = (tenant: string): string => `runs/${tenant}`;

export const noSuchRun = (): Fault =>
  new Fault('not_found', 'There is no such run. A run_id comes from runs.claim or runs.begin.');

/**
 * The one way to change runs. Whatever starts, hands out or ends a run holds its tenant's lock,
 * which makes limits exact, and a session's runs take turns, on any number of replicas.
 */
export class RunQueue {
  constructor(
    private readonly events: EventStore,
    private readonly serial: SerialTransactions,
    private readonly config: ConfigCache,
    private readonly changes: Changes,
    private readonly clock: Clock,
  ) {}

  transact<Value>(tenant: string, work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    return this.serial.run(lockOf(tenant), work);
  }

  async find(sql: Sql, tenant: string, id: string): Promise<Run | undefined> {
    if (!isId(id)) return undefined;
    const { state } = await this.events.load(sql, runDecider, { tenant, id });
    return state && { ...state, tenant, id };
  }

  async get(sql: Sql, tenant: string, id: string): Promise<Run> {
    const run = await this.find(sql, tenant, id);
    if (!run) throw noSuchRun();
    return run;
  }

  async getAll(sql: Sql, tenant: string, rows: { id: string }[]): Promise<Run[]> {
    const runs: Run[] = [];
    for (const { id } of rows) runs.push(await this.get(sql, tenant, id));
    return runs;
  }

  traceOf(sql: Sql, tenant: string, id: string): Promise<string | undefined> {
    return this.events.traceOf(sql, runDecider.streamType, { tenant, id });
  }

  findByKey(sql: Sql, tenant: string, key: string): Promise<Run | undefined> {
    return this.find(sql, tenant, idOf('run', tenant, key));
  }

  async start(tx: Transaction, tenant: string, order: RunOrder): Promise<Run> {
    await tx.lock(lockOf(tenant));
    const known = await this.findByKey(tx, tenant, order.key);
    if (known) return known;
    const id = idOf('run', tenant, order.key);
    const brief = briefOf(id, order);
    const metadata = metadataOf(order, brief, {
      cipher: await this.config.cipherOf(tenant),
      position: await this.nextPosition(tx, tenant, order),
      nowMs: this.clock.now().getTime(),
    });
    const stream = { tenant, id, userId: brief.context.user_id };
    const command = { type: 'queue', order: metadata, brief } as const;
    const { state } = unwrap(await this.events.execute(tx, runDecider, stream, command));
    if (!state) throw noSuchRun();
    this.changes.announce(tx, tenant, id);
    return { ...state, tenant, id };
  }

  /** A run's end and the run that tells its parent commit together, so the parent hears once. */
  async apply(tx: Transaction, before: Run, change: RunChange): Promise<Run> {
    const { tenant, id } = before;
    const stream = { tenant, id, userId: before.brief?.context.user_id };
    const command = { ...change, nowMs: this.clock.now().getTime() };
    const { state, events } = unwrap(await this.events.execute(tx, runDecider, stream, command));
    const run = { ...before, ...state };
    const happened = new Set(events.map(({ type }) => type));
    if (happened.has('requeued') || happened.has('ended')) this.changes.announce(tx, tenant, id);
    if (happened.has('ended')) {
      tx.afterCommit(() => countEnded(1, { kind: run.order.kind, state: run.state }));
      const report = reportOf(run);
      if (report) await this.start(tx, tenant, report);
    }
    return run;
  }

  /** Cancels a run and all that descend from it. Returns the ids of those that were open. */
  async cancel(
    tx: Transaction,
    tenant: string,
    id: string,
    cause: CancelCause,
    stoppedBy?: string,
  ): Promise<string[]> {
    await tx.lock(lockOf(tenant));
    const run = await this.get(tx, tenant, id);
    await this.apply(tx, run, { type: 'cancel', cause, stoppedBy });
    return [...(isOpen(run) ? [id] : []), ...(await this.cancelDescendants(tx, run))];
  }

  async lapse(tx: Transaction, tenant: string, id: string): Promise<void> {
    const run = await this.apply(tx, await this.get(tx, tenant, id), { type: 'lapse' });
    if (run.cause === 'timeout') await this.cancelDescendants(tx, run);
  }

  private async cancelDescendants(tx: Transaction, { tenant, id }: Run): Promise<string[]> {
    const rows = await tx.query<{ id: string }>(
      `WITH RECURSIVE family AS (
         SELECT id, is_open, position FROM supervisor.runs WHERE tenant = $1 AND parent_run_id = $2
         UNION
         SELECT child.id, child.is_open, child.position FROM family
         JOIN supervisor.runs child ON child.tenant = $1 AND child.parent_run_id = family.id)
       SELECT id FROM family WHERE is_open ORDER BY position`,
      [tenant, id],
    );
    for (const run of await this.getAll(tx, tenant, rows)) {
      await this.apply(tx, run, { type: 'cancel', cause: 'parent_cancelled' });
    }
    return rows.map((row) => row.id);
  }

  private async nextPosition(tx: Transaction, tenant: string, order: RunOrder): Promise<number> {
    const [{ last, open } = { last: 0, open: 0 }] = await tx.query<{ last: number; open: number }>(
      `SELECT (SELECT coalesce(max(position), 0) FROM supervisor.runs WHERE tenant = $1) AS last,
              (SELECT count(*) FROM supervisor.runs WHERE tenant = $1 AND is_open) AS open`,
      [tenant],
    );
    if (open >= OPEN_RUNS_PER_TENANT_MAX && order.kind !== 'result') {
      const limit = `This tenant has ${OPEN_RUNS_PER_TENANT_MAX} runs waiting or under way.`;
      throw new Fault('overloaded', `${limit} Check that its agent loops are claiming them.`);
    }
    return last + 1;
  }
}
