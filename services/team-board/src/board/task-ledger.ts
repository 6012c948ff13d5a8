import { ArrayContains } from 'typeorm';
import { Fault, type TaskStamp } from '#contracts';
import { Ledger, type Place, type Transaction } from '#event-store';
import { counter } from '#telemetry';
import { NO_SUCH_TASK, taskDecider } from '../task/task.decider.ts';
import { isFinished } from '../task/task-state.ts';
import type { Task, TaskChange, TaskCommand, TaskEvent, TaskState } from '../task/task.types.ts';
import { TaskRow } from './task.entity.ts';

const countEvent = counter('toolplane.tasks.events', 'What has happened to tasks, by event.');

/** Who makes a change. With nothing set, it is the board itself. */
export interface Author extends Partial<Omit<TaskStamp, 'at_ms'>> {
  leads?: boolean;
  /** Whose text comes with the change, if not that of the user who asked for the task. */
  userId?: string;
}

export const noSuchTask = (): Fault => Fault.from(NO_SUCH_TASK.error);

/**
 * The one way to change tasks. Every change holds its tenant's lock, so that claims, limits and the
 * check for cycles are exact on any number of replicas.
 */
export class TaskLedger extends Ledger<TaskState, TaskCommand, TaskEvent> {
  readonly table = 'board.tasks';
  protected readonly decider = taskDecider;
  protected readonly lockName = 'board';
  protected readonly missing = noSuchTask;
  private afterChange = (): void => undefined;

  onChange(listener: () => void): void {
    this.afterChange = listener;
  }

  change(place: Place, change: TaskChange): Promise<Task> {
    return this.transact(place.tenant, (tx) => this.apply(tx, place, change));
  }

  apply(
    tx: Transaction,
    { tenant, id }: Place,
    change: TaskChange,
    { leads = false, userId, ...who }: Author = {},
  ): Promise<Task> {
    const nobody = { agent_id: '', by_operator: false, record_id: '', dispatch: 0 };
    const stamp = { ...nobody, ...who, at_ms: this.nowMs };
    return this.execute(tx, { tenant, id, userId }, { ...change, stamp, leads });
  }

  /** A task's end and the unblocking of those that waited for it commit together. */
  protected override async follow(
    tx: Transaction,
    task: Task,
    events: TaskEvent[],
    before: TaskState | undefined,
  ): Promise<void> {
    tx.afterCommit(() => {
      for (const { type } of events) countEvent(1, { event: type });
      this.afterChange();
    });
    if (!before || isFinished(before) || !isFinished(task)) return;
    const { tenant, id: taskId } = task;
    const waiting = await tx.repository(TaskRow).find({
      select: { id: true },
      where: { tenant, is_open: true, waiting_for: ArrayContains([taskId]) },
      order: { position: 'ASC' },
    });
    for (const { id } of waiting) await this.apply(tx, { tenant, id }, { type: 'unblock', taskId });
  }
}
