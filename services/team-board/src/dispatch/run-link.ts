import type { Bus } from '#bus';
import { type CallContext, isFault, Supervisor } from '#contracts';
import type { Sql } from '#event-store';
import { cut } from '#tool-kit';
import { RESULT_CHARACTERS_MAX } from '../task/task-state.ts';
import type { Dispatch, Notice, RunOutcome, Task } from '../task/task.types.ts';
import { assignmentOf, newsOf } from './run-messages.ts';

/** Nobody is left to tell when news itself fails, so it is tried more often than work is. */
const NEWS_RETRIES = 10;
const COPY_MS_MAX = 60_000;
const OUTCOME_PRUNED = 'Its run ended so long ago that the result is no longer kept.';

/** What a run is to a task: one of its dispatches, or (number 0) where it was claimed. */
export interface Engagement {
  id: string;
  number: number;
}

export function engagementIn(reference: string): Engagement | undefined {
  const [, id, number] = /^task\/(.+)\/dispatch\/(\d+)$/.exec(reference) ?? [];
  return id ? { id, number: Number(number) } : undefined;
}

/** The board's side of the supervisor. Each request has a key, so repeating it starts nothing. */
export class RunLink {
  constructor(private readonly bus: Bus) {}

  async start(task: Task, { number, agentId }: Dispatch, inputs: Task[]): Promise<string> {
    const reference = `task/${task.id}/dispatch/${number}`;
    const { run_id } = await this.bus.request(Supervisor.startRun, {
      tenant: task.tenant,
      key: reference,
      reference,
      kind: 'team',
      team: task.origin.team,
      context: { ...(task.brief && conversationOf(task.brief.context)), agent_id: agentId },
      message: assignmentOf(task, inputs),
      label: task.brief?.subject,
      // The board dispatches again itself, since by then the task may be done or someone else's.
      max_retries: 0,
    });
    return run_id;
  }

  async stop(tenant: string, runId: string): Promise<void> {
    await this.bus.request(Supervisor.stopRun, { tenant, run_id: runId }).catch(unlessPruned);
  }

  /** Gives the id of the run that carries the news, or nothing if the lead's run was erased. */
  async tell(task: Task, notice: Notice): Promise<string> {
    const reference = `task/${task.id}/notice/${notice.number}`;
    try {
      const { run_id } = await this.bus.request(Supervisor.startRun, {
        tenant: task.tenant,
        key: reference,
        reference,
        kind: 'result',
        context: task.brief?.context,
        message: newsOf(task, notice),
        label: task.brief?.subject,
        max_retries: NEWS_RETRIES,
        files_from_run_id: notice.runId,
        continues_run_id: task.brief?.context.run_id,
      });
      return run_id;
    } catch (error) {
      if (isFault(error, 'not_found')) return '';
      throw error;
    }
  }

  /** Gives the path of the copy. The board has no volume, so the supervisor has it made. */
  async keep(tenant: string, context: CallContext, path: string): Promise<string> {
    const options = { timeoutMs: COPY_MS_MAX };
    return (await this.bus.request(Supervisor.keepAttachment, { tenant, context, path }, options))
      .path;
  }

  async outcomeOf(tenant: string, runId: string): Promise<RunOutcome> {
    const reference = { tenant, run_id: runId };
    const run = await this.bus.request(Supervisor.getRun, reference).catch(unlessPruned);
    if (!run) return { state: 'failed', cause: 'error', result: '', error: OUTCOME_PRUNED };
    return {
      state: run.state,
      cause: run.cause,
      result: cut(run.result, RESULT_CHARACTERS_MAX),
      error: cut(run.error, RESULT_CHARACTERS_MAX),
    };
  }

  /** The task that a run was started for, or brings news of, even if it has moved on since. */
  async taskOf(tenant: string, runId: string): Promise<string | undefined> {
    if (!runId) return undefined;
    const { reference } = await this.bus.request(Supervisor.getRun, { tenant, run_id: runId });
    return /^task\/([^/]+)/.exec(reference)?.[1];
  }

  async engagementsOf(sql: Sql, tenant: string, runId: string): Promise<Engagement[]> {
    if (!runId) return [];
    const rows = await sql.query<Engagement & { run_id: string }>(
      `SELECT id, dispatch AS number, run_id FROM board.tasks
       WHERE tenant = $1 AND run_id IN ($2, '') ORDER BY dispatch DESC, position DESC`,
      [tenant, runId],
    );
    const known = rows.filter((row) => row.run_id === runId);
    if (known.length === rows.length || known.some(({ number }) => number > 0)) return known;
    // A worker may have the run before the board has recorded the supervisor's answer.
    const { reference } = await this.bus.request(Supervisor.getRun, { tenant, run_id: runId });
    const engagement = engagementIn(reference);
    return engagement ? [engagement, ...known] : known;
  }
}

function unlessPruned(error: unknown): undefined {
  if (!isFault(error, 'not_found')) throw error;
}

/** A teammate works for the same user and chat, but under its own policy and in its own session. */
function conversationOf(context: CallContext): Partial<CallContext> {
  const { user_id, channel, chat_id, peer_kind, group_id } = context;
  return { user_id, channel, chat_id, peer_kind, group_id };
}
