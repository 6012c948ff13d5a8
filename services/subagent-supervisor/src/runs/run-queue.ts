import { Fault } from '#contracts';
import type { Place, Transaction } from '#event-store';
import { counter } from '#telemetry';
import { runsTopic } from '../coordination/changes.ts';
import { LeasedQueue, OPEN_PER_TENANT_MAX } from '../coordination/leased-queue.ts';
import { isOpen, type RunChange, runDecider } from './run.decider.ts';
import { briefOf, metadataOf } from './run-order.ts';
import { reportOf } from './run-report.ts';
import type { CancelCause, Canceller, Run, RunEvent, RunOrder, RunState } from './run.types.ts';

const countEnded = counter('toolplane.runs.ended', 'Runs that have ended, by kind and state.');

export const noSuchRun = (): Fault =>
  new Fault('not_found', 'There is no such run. A run_id comes from runs.claim or runs.begin.');

/**
 * The one way to change runs. Whatever starts, hands out or ends a run holds its tenant's lock,
 * which makes limits exact, and a session's runs take turns, on any number of replicas.
 */
export class RunQueue extends LeasedQueue<RunState, RunChange, RunEvent> {
  readonly table = 'supervisor.runs';
  protected readonly decider = runDecider;
  protected readonly lockName = 'runs';
  protected readonly topicOf = runsTopic;
  protected readonly missing = noSuchRun;

  async start(tx: Transaction, tenant: string, order: RunOrder): Promise<Run> {
    const slot = await this.slotFor(tx, tenant, order.key);
    if (slot.known) return slot.known;
    const brief = briefOf(slot.id, order);
    if (slot.isFull && order.kind !== 'result') {
      const limit = `This tenant has ${OPEN_PER_TENANT_MAX} runs waiting or under way.`;
      throw new Fault('overloaded', `${limit} Check that its agent loops are claiming them.`);
    }
    const metadata = metadataOf(order, brief, {
      cipher: await this.config.cipherOf(tenant),
      position: slot.position,
      nowMs: this.nowMs,
    });
    return this.add(tx, slot, { type: 'queue', order: metadata, brief });
  }

  /** Cancels a run and all that descend from it. Returns the ids of those that were open. */
  async cancel(
    tx: Transaction,
    tenant: string,
    id: string,
    cause: CancelCause,
    by?: Canceller,
  ): Promise<string[]> {
    await this.lock(tx, tenant);
    const run = await this.get(tx, tenant, id);
    await this.apply(tx, run, { type: 'cancel', cause, by });
    return [...(isOpen(run) ? [id] : []), ...(await this.cancelDescendants(tx, run))];
  }

  async lapse(tx: Transaction, place: Place): Promise<void> {
    const run = await this.apply(tx, place, { type: 'lapse' });
    if (run.cause === 'timeout') await this.cancelDescendants(tx, run);
  }

  /** A run's end and the run that tells its parent commit together, so the parent hears once. */
  protected override async follow(tx: Transaction, run: Run, events: RunEvent[]): Promise<void> {
    const hasEnded = events.some(({ type }) => type === 'ended');
    if (hasEnded || events.some(({ type }) => type === 'queued' || type === 'requeued')) {
      this.changes.announce(tx, run.tenant, run.id);
    }
    if (!hasEnded) return;
    tx.afterCommit(() => countEnded(1, { kind: run.order.kind, state: run.state }));
    const report = reportOf(run);
    if (report) await this.start(tx, run.tenant, report);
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
    for (const row of rows) {
      await this.apply(tx, { tenant, id: row.id }, { type: 'cancel', cause: 'parent_cancelled' });
    }
    return rows.map((row) => row.id);
  }
}
