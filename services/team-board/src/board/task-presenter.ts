import type { TaskComment, TaskHistoryEntry, TaskRecord } from '#contracts';
import type { Recorded } from '#event-store';
import { cut } from '#tool-kit';
import { evolve, textOf } from '../task/task-evolve.ts';
import { authorOf } from '../task/task-state.ts';
import type { Task, TaskEvent, TaskState } from '../task/task.types.ts';

export const LISTED_CHARACTERS_MAX = 200;
const COMMENTS_CHARACTERS_MAX = 20_000;

export function recordOf(task: Task, charactersMax = Infinity): TaskRecord {
  const { origin, brief } = task;
  return {
    task_id: task.id,
    team: origin.team,
    subject: brief?.subject ?? '',
    status: task.status,
    owner: task.owner,
    priority: task.priority,
    task_type: origin.task_type,
    require_approval: origin.require_approval,
    blocked_by: task.waitingFor,
    depends_on: task.dependsOn,
    percent: task.percent,
    description: cut(brief?.description ?? '', charactersMax),
    result: cut(task.result, charactersMax),
    reason: cut(task.reason, charactersMax),
    question: cut(task.question?.text ?? '', charactersMax),
    run_id: task.dispatch?.runId ?? task.claimedIn,
    created_by: origin.stamp.agent_id,
    created_at: new Date(origin.stamp.at_ms).toISOString(),
    updated_at: new Date(task.activeAtMs).toISOString(),
  };
}

/** The newest comments that fit, oldest first. */
export function latestComments({ comments }: Task): TaskComment[] {
  let characters = 0;
  const lastLeftOut = comments.findLastIndex(
    ({ text }) => (characters += text.length) > COMMENTS_CHARACTERS_MAX,
  );
  return comments.slice(lastLeftOut + 1);
}

export function historyOf(events: Recorded<TaskEvent>[]): TaskHistoryEntry[] {
  let task: TaskState | undefined;
  return events.map((event) => {
    task = evolve(task, event);
    return {
      version: event.version,
      event: event.type,
      by: authorOf(event.data.stamp),
      at: event.at.toISOString(),
      status: task?.status ?? '',
      detail: cut(detailOf(event), LISTED_CHARACTERS_MAX),
      record_id: event.data.stamp.record_id,
    };
  });
}

function detailOf(event: TaskEvent): string {
  switch (event.type) {
    case 'created':
    case 'updated':
      return event.payload?.subject ?? '';
    case 'assigned':
      return event.data.assignee;
    case 'unblocked':
      return event.data.task_id;
    case 'progressed':
      return `${event.data.percent}% ${textOf(event)}`.trim();
    case 'released':
    case 'failed':
      return textOf(event) || event.data.cause;
    default:
      return 'run_id' in event.data ? event.data.run_id : textOf(event);
  }
}
