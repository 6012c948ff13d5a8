import type { ConfigCache } from '#config-cache';
import { Fault } from '#contracts';
import type { Database, Sql } from '#event-store';
import type { ToolContext } from '#tool-kit';
import type { Workspace } from '#workspace';
import type { TaskFinder } from '../board/task-finder.ts';
import { noSuchTask, type TaskLedger } from '../board/task-ledger.ts';
import { latestComments, LISTED_CHARACTERS_MAX, recordOf } from '../board/task-presenter.ts';
import type { RunLink } from '../dispatch/run-link.ts';
import type { Task } from '../task/task.types.ts';
import { required, type TaskArguments } from './task-arguments.ts';
import { type ChangeAction, changeOf, teamPath } from './task-change.ts';
import type { TaskCreator } from './task-creator.ts';
import { type Teammate, teammateOf, viewerOf } from './teammate.ts';

const LIST_PAGE_SIZE = 30;
const SEARCH_PAGE_SIZE = 5;
const SHOWN_CHARACTERS_MAX = 8_000;

/** Leaves out what is empty, which would cost a model tokens and tell it nothing. */
function summaryOf(task: Task, charactersMax = LISTED_CHARACTERS_MAX): object {
  const fields = Object.entries(recordOf(task, charactersMax));
  return Object.fromEntries(fields.filter(([, value]) => value !== ''));
}

/** Answers the calls of `team_tasks`. */
export class TaskActions {
  constructor(
    private readonly ledger: TaskLedger,
    private readonly creator: TaskCreator,
    private readonly finder: TaskFinder,
    private readonly runs: RunLink,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  async answer(args: TaskArguments, call: ToolContext): Promise<object> {
    const { action } = args;
    const teammate = teammateOf(call);
    if (action === 'list' || action === 'search') return this.browse(args, teammate);
    // The lead is never dispatched, so its run matters only where it stands for a task.
    if (!teammate.leads || (action !== 'create' && !args.task_id)) {
      const { tenant, context } = teammate;
      teammate.engagements = await this.runs.engagementsOf(this.database, tenant, context.run_id);
    }
    if (action === 'create') return summaryOf(await this.creator.create(args, teammate));
    if (action === 'attach') return summaryOf(await this.attach(args, teammate, call.workspace));
    if (action !== 'get') return summaryOf(await this.change(action, args, teammate));
    const task = await this.taskOf(this.database, args, teammate);
    const { attachments } = task;
    return {
      ...summaryOf(task, SHOWN_CHARACTERS_MAX),
      attachments,
      comments: latestComments(task),
    };
  }

  private async browse(args: TaskArguments, { tenant, team, context }: Teammate): Promise<object> {
    const { page, status } = args;
    const searches = args.action === 'search';
    const limit = searches ? SEARCH_PAGE_SIZE : LIST_PAGE_SIZE;
    const viewer = viewerOf(await this.config.cipherOf(tenant), context);
    const { tasks, hasMore } = await this.finder.find(
      tenant,
      { team: team.name, status, viewer, query: searches ? required(args, 'query') : '' },
      { order: searches ? 'relevance' : 'urgency', offset: (page - 1) * limit, limit },
    );
    const summaries = tasks.map((task) => summaryOf(task));
    return { tasks: summaries, count: tasks.length, page, has_more: hasMore };
  }

  /** The copy is made before the board's lock is taken, since that may take long. */
  private async attach(
    args: TaskArguments,
    teammate: Teammate,
    workspace: Workspace,
  ): Promise<Task> {
    await this.taskOf(this.database, args, teammate);
    const file = teamPath(workspace, required(args, 'path'));
    const path = await this.runs.keep(teammate.tenant, teammate.context, file);
    return this.change('attach', { ...args, path }, teammate);
  }

  private change(action: ChangeAction, args: TaskArguments, teammate: Teammate): Promise<Task> {
    const { tenant, context, recordId, leads, engagements } = teammate;
    return this.ledger.transact(tenant, async (tx) => {
      const task = await this.taskOf(tx, args, teammate);
      const change = await changeOf(action, args, { sql: tx, taskId: task.id, teammate });
      return this.ledger.apply(tx, task, change, {
        agent_id: context.agent_id,
        record_id: recordId,
        dispatch: engagements.find(({ id }) => id === task.id)?.number ?? 0,
        leads,
        userId: context.user_id,
      });
    });
  }

  private async taskOf(sql: Sql, args: TaskArguments, teammate: Teammate): Promise<Task> {
    const { tenant, team, context, engagements } = teammate;
    const id =
      args.task_id || engagements[0]?.id || (await this.runs.taskOf(tenant, context.run_id));
    if (!id) throw new Fault('invalid_arguments', `${args.action} needs task_id.`);
    const task = await this.ledger.get(sql, tenant, id);
    if (task.origin.team !== team.name || !task.brief) throw noSuchTask();
    return task;
  }
}
