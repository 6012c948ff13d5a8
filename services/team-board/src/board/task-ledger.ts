import type { Clock } from '#concurrency';
import { Fault, type TaskStamp, unwrap } from '#contracts';
import type { EventStore, SerialTransactions, Sql, Transaction } from '#event-store';
import { counter } from '#telemetry';
import { NO_SUCH_TASK, taskDecider } from '../task/task.decider.ts';
import { isFinished } from '../task/task-state.ts';
import type { Task, TaskChange } from '../task/task.types.ts';

const TASK_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

const lockOf = (tenant: string): string => `board/${tenant}`;

const countEvent = counter('toolplane.tasks.events', 'What has happened to tasks, by event.');

/** Who makes a change. With nothing set, it is the board itself. */
export interface Author extends Partial<Omit<TaskStamp, 'at_ms'>> {
  leads?: boolean;
  /** Whose text comes with the change, if not that of the user who asked for the task. */
  userId?: string;
}

export const isTaskId = (text: string): boolean => TASK_ID.test(text);

export const noSuchTask = (): Fault => Fault.from(NO_SUCH_TASK.error);

/**
 * The one way to change tasks. Every change holds its tenant's lock, so that claims, limits and the
 * check for cycles are exact on any number of replicas.
 */
export class TaskLedger {
  private afterChange = (): void => undefined;

  constructor(
    private readonly events: EventStore,
    private readonly serial: SerialTransactions,
    private readonly clock: Clock,
  ) {}

  onChange(listener: () => void): void {
    this.afterChange = listener;
  }

  lock(tx: Transaction, tenant: string): Promise<void> {
    return tx.lock(lockOf(tenant));
  }

  transact<Value>(tenant: string, work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    return this.serial.run(lockOf(tenant), work);
  }

  async find(sql: Sql, tenant: string, id: string): Promise<Task | undefined> {
    if (!isTaskId(id)) return undefined;
    const { state } = await this.events.load(sql, taskDecider, { tenant, id });
    return state && { ...state, tenant, id };
  }

  async get(sql: Sql, tenant: string, id: string): Promise<Task> {
    const task = await this.find(sql, tenant, id);
    if (!task) throw noSuchTask();
    return task;
  }

  traceOf(sql: Sql, { tenant, id }: Task): Promise<string | undefined> {
    return this.events.traceOf(sql, taskDecider.streamType, { tenant, id });
  }

  async getAll(sql: Sql, tenant: string, ids: string[]): Promise<Task[]> {
    const tasks: Task[] = [];
    for (const id of ids) tasks.push(await this.get(sql, tenant, id));
    return tasks;
  }

  change({ tenant, id }: Pick<Task, 'tenant' | 'id'>, change: TaskChange): Promise<Task> {
    return this.transact(tenant, (tx) => this.apply(tx, { tenant, id }, change));
  }

  /** A task's end and the unblocking of those that waited for it commit together. */
  async apply(
    tx: Transaction,
    { tenant, id }: Pick<Task, 'tenant' | 'id'>,
    change: TaskChange,
    { leads = false, userId, ...who }: Author = {},
  ): Promise<Task> {
    const nobody = { agent_id: '', by_operator: false, record_id: '', dispatch: 0 };
    const stamp = { ...nobody, ...who, at_ms: this.clock.now().getTime() };
    const loaded = await this.events.load(tx, taskDecider, { tenant, id });
    const decided = unwrap(taskDecider.decide({ ...change, stamp, leads }, loaded.state));
    const isErased = loaded.state !== undefined && !loaded.state.brief;
    const events = isErased ? decided.map((event) => ({ ...event, payload: undefined })) : decided;
    const stream = { tenant, id, userId: userId || loaded.state?.brief?.context.user_id };
    const { state } = await this.events.append(tx, taskDecider, stream, loaded, events);
    if (!state) throw noSuchTask();
    if (events.length > 0) {
      tx.afterCommit(() => {
        for (const { type } of events) countEvent(1, { event: type });
        this.afterChange();
      });
    }
    if (loaded.state && !isFinished(loaded.state) && isFinished(state)) {
      await this.unblockAfter(tx, tenant, id);
    }
    return { ...state, tenant, id };
  }

  private async unblockAfter(tx: Transaction, tenant: string, taskId: string): Promise<void> {
    const waiting = await tx.query<{ id: string }>(
      `SELECT id FROM board.tasks WHERE tenant = $1 AND is_open AND $2 = ANY(waiting_for)
       ORDER BY position`,
      [tenant, taskId],
    );
    for (const { id } of waiting) await this.apply(tx, { tenant, id }, { type: 'unblock', taskId });
  }
}
