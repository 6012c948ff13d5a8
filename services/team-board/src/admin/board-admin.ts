import type { ConfigCache } from '#config-cache';
import {
  type CopyIds,
  type ErasedTasks,
  type EraseTasksRequest,
  Fault,
  type GetTaskRequest,
  isFault,
  type ListTasksRequest,
  type SteerTaskRequest,
  type TaskDetail,
  type TaskRecord,
  type TaskRecords,
} from '#contracts';
import type { Database, EventStore } from '#event-store';
import { TaskRow } from '../board/task.entity.ts';
import { STATUS_FILTERS, type TaskFinder } from '../board/task-finder.ts';
import type { TaskLedger } from '../board/task-ledger.ts';
import {
  historyOf,
  latestComments,
  LISTED_CHARACTERS_MAX,
  recordOf,
} from '../board/task-presenter.ts';
import { requireAssignable } from '../board/team.rules.ts';
import { TEXT_CHARACTERS_MAX } from '../task/task-state.ts';
import type { LeadChange, TaskEvent } from '../task/task.types.ts';

const PAGE_SIZE = 50;
const PAGE_SIZE_MAX = 100;
const HISTORY_PAGE_SIZE = 200;
const OPERATOR = { by_operator: true, leads: true };

/** Answers operators, who see every team and every user of a tenant. */
export class BoardAdmin {
  constructor(
    private readonly ledger: TaskLedger,
    private readonly finder: TaskFinder,
    private readonly events: EventStore,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  async list(request: ListTasksRequest): Promise<TaskRecords> {
    const { tenant, page_token, limit, order, ...filter } = request;
    if (filter.status && !STATUS_FILTERS.some((status) => status === filter.status)) {
      throw new Fault('bad_request', `status must be one of ${STATUS_FILTERS.join(', ')}.`);
    }
    if (!['', 'created', 'updated'].includes(order)) {
      throw new Fault('bad_request', 'order must be created or updated.');
    }
    const byUpdate = order === 'updated';
    if (page_token && !(byUpdate ? /^\d{1,15}\.\d{1,15}$/ : /^\d{1,15}$/).test(page_token)) {
      throw new Fault('bad_request', 'page_token must come from an earlier page.');
    }
    const [beforePosition, beforeActiveAtMs] = page_token ? page_token.split('.').map(Number) : [];
    const { tasks, hasMore } = await this.finder.find(
      tenant,
      { ...filter, beforePosition, beforeActiveAtMs },
      {
        order: byUpdate ? 'updated' : 'newest',
        offset: 0,
        limit: Math.min(limit || PAGE_SIZE, PAGE_SIZE_MAX),
      },
    );
    const last = hasMore ? tasks.at(-1) : undefined;
    return {
      items: tasks.map((task) => recordOf(task, LISTED_CHARACTERS_MAX)),
      next_page_token: last
        ? [last.origin.position, ...(byUpdate ? [last.activeAtMs] : [])].join('.')
        : '',
    };
  }

  async get({ tenant, task_id, after_version }: GetTaskRequest): Promise<TaskDetail> {
    const task = await this.ledger.get(this.database, tenant, task_id);
    const end = after_version + HISTORY_PAGE_SIZE;
    const events = await this.events.read<TaskEvent>(this.database, 'task', task, {
      limit: end + 1,
    });
    return {
      task: recordOf(task),
      comments: latestComments(task),
      attachments: task.attachments,
      history: historyOf(events).slice(after_version, end),
      has_more_history: events.length > end,
    };
  }

  async steer(request: SteerTaskRequest): Promise<TaskRecord> {
    const { tenant, task_id } = request;
    const change = changeOf(request);
    const { teams } = (await this.config.snapshot(tenant)).config;
    try {
      return await this.ledger.transact(tenant, async (tx) => {
        const task = await this.ledger.get(tx, tenant, task_id);
        if (change.type === 'assign') requireAssignable(teams[task.origin.team], change.assignee);
        // Only a repeat may pass for a cancelling. Another would lose its reason unsaid.
        if (
          change.type === 'cancel' &&
          task.status === 'cancelled' &&
          change.text !== task.reason
        ) {
          throw new Fault('tool_failed', 'This task had already been cancelled.');
        }
        return recordOf(await this.ledger.apply(tx, task, change, OPERATOR));
      });
    } catch (error) {
      if (!isFault(error, 'tool_failed')) throw error;
      throw new Fault('conflict', `${error.message} ${await this.whoMoved(tenant, task_id)}`);
    }
  }

  private async whoMoved(tenant: string, id: string): Promise<string> {
    const history = historyOf(
      await this.events.read<TaskEvent>(this.database, 'task', { tenant, id }),
    );
    const move = history.findLast(({ status }, index) => status !== history[index - 1]?.status);
    const who = move?.by === 'operator' ? 'an operator' : move?.by || 'the board';
    return `Its status was set by ${who}.`;
  }

  async findCopies({ tenant, ids }: CopyIds): Promise<CopyIds> {
    const rows = await this.database.query<{ id: string }>(
      `SELECT DISTINCT copy AS id FROM board.tasks, unnest(copies) AS copy
       WHERE tenant = $1 AND copies && $2 AND copy = ANY($2) AND NOT is_erased`,
      [tenant, ids],
    );
    return { tenant, ids: rows.map(({ id }) => id) };
  }

  async erase({ tenant, user_id }: EraseTasksRequest): Promise<ErasedTasks> {
    if (!user_id) throw new Fault('bad_request', 'user_id is required.');
    const person = (await this.config.cipherOf(tenant)).person(user_id);
    return this.ledger.transact(tenant, async (tx) => {
      const tasks = await tx.repository(TaskRow).find({
        select: { id: true, is_open: true },
        where: { tenant, person, is_erased: false },
      });
      for (const { id } of tasks.filter(({ is_open }) => is_open)) {
        await this.ledger.apply(tx, { tenant, id }, { type: 'cancel', text: '' }, OPERATOR);
      }
      return { tasks: tasks.length, payloads: await this.events.erase(tx, tenant, user_id) };
    });
  }
}

function changeOf({ action: type, assignee, text }: SteerTaskRequest): LeadChange {
  if (text.length > TEXT_CHARACTERS_MAX) {
    throw new Fault('bad_request', `text is at most ${TEXT_CHARACTERS_MAX} characters.`);
  }
  if (type === 'assign') return { type, assignee };
  if (type === 'approve' || type === 'retry') return { type };
  if (type === 'reject' || type === 'cancel') return { type, text };
  throw new Fault('bad_request', 'action must be assign, approve, reject, cancel or retry.');
}
