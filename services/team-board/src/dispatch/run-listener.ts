import type { Bus } from '#bus';
import type { RunClaimed, RunEnded } from '#contracts';
import { type CloudEvent, type Database, EventConsumer, type Transaction } from '#event-store';
import { TaskRow } from '../board/task.entity.ts';
import type { TaskLedger } from '../board/task-ledger.ts';
import { engagementIn, type RunLink } from './run-link.ts';

const SOURCE = { schema: 'board', streamType: 'run' };

/** Moves tasks along as workers take their runs and end them. */
export class RunListener {
  private readonly consumers: Pick<EventConsumer, 'start' | 'stop'>[];

  constructor(
    private readonly ledger: TaskLedger,
    private readonly runs: RunLink,
    database: Database,
    bus: Bus,
  ) {
    this.consumers = [
      new EventConsumer<RunClaimed>(database, bus, {
        ...SOURCE,
        name: 'board-run-claimed',
        event: 'claimed',
        handle: (tx, event) => this.claimed(tx, event),
      }),
      new EventConsumer<RunEnded>(database, bus, {
        ...SOURCE,
        name: 'board-run-ended',
        event: 'ended',
        handle: (tx, event) => this.ended(tx, event),
      }),
    ];
  }

  start(): void {
    for (const consumer of this.consumers) consumer.start();
  }

  async stop(): Promise<void> {
    await Promise.all(this.consumers.map((consumer) => consumer.stop()));
  }

  private async claimed(tx: Transaction, { tenant, subject: runId }: CloudEvent): Promise<void> {
    for (const { id, number } of await this.runs.engagementsOf(tx, tenant, runId)) {
      await this.ledger.lock(tx, tenant);
      await this.ledger.apply(tx, { tenant, id }, { type: 'run_claimed', number, runId });
    }
  }

  private async ended(tx: Transaction, event: CloudEvent<RunEnded>): Promise<void> {
    const { tenant, subject: runId } = event;
    const dispatched = engagementIn(event.data.reference);
    const where = { tenant, run_id: runId, dispatch: 0 };
    const rows = await tx.repository(TaskRow).find({ select: { id: true }, where });
    const claimed = rows.map(({ id }) => ({ id, number: 0 }));
    const engagements = dispatched ? [dispatched, ...claimed] : claimed;
    if (engagements.length === 0) return;
    const outcome = await this.runs.outcomeOf(tenant, runId);
    await this.ledger.lock(tx, tenant);
    for (const { id, number } of engagements) {
      // A stream that is filled again may bring back a run whose task has been pruned.
      if (!(await this.ledger.find(tx, tenant, id))) continue;
      await this.ledger.apply(tx, { tenant, id }, { type: 'run_ended', number, runId, outcome });
    }
  }
}
