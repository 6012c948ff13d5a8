import type { TaskStamp } from '#contracts';
import { originalOf } from '#workspace';
import type { TaskState } from './task.types.ts';

export const RESULT_CHARACTERS_MAX = 64_000;
export const TEXT_CHARACTERS_MAX = 10_000;

const MINUTE_MS = 60_000;
const LOCK_MS = 60 * MINUTE_MS;
const PENDING_MS_MAX = 120 * MINUTE_MS;
const IN_REVIEW_MS_MAX = 240 * MINUTE_MS;

export const isFinished = ({ status }: Pick<TaskState, 'status'>): boolean =>
  status === 'completed' || status === 'cancelled';

export const isWorkable = ({ status }: TaskState): boolean =>
  status === 'pending' || status === 'in_progress';

export const isFromItsRun = (task: TaskState, stamp: TaskStamp): boolean =>
  stamp.dispatch === task.dispatch?.number;

export const needsDispatch = (task: TaskState): boolean =>
  task.status === 'pending' && task.assignee !== '' && !task.dispatch && !task.question;

/** A file that is attached again takes the place of its earlier copy. */
export const otherAttachments = ({ attachments }: TaskState, path: string): string[] =>
  attachments.filter((other) => originalOf(other) !== originalOf(path));

export const authorOf = (stamp: TaskStamp): string =>
  stamp.by_operator ? 'operator' : stamp.agent_id;

/** When time alone will next change the task. A dispatched run's own lease stands in for a lock. */
export function lapsesAtMs(task: TaskState): number {
  const { status, question, dispatch, activeAtMs } = task;
  if (question) return question.remindersLeft > 0 ? question.remindAtMs : Infinity;
  if (status === 'pending') return activeAtMs + PENDING_MS_MAX;
  if (status === 'in_review') return activeAtMs + IN_REVIEW_MS_MAX;
  if (status === 'in_progress' && !dispatch) return activeAtMs + LOCK_MS;
  return Infinity;
}

export interface Errand {
  kind: 'dispatch' | 'stop' | 'tell' | 'lapse';
  /** The agent that must be enabled for it to be done. Empty for none. */
  agentId: string;
  dueAtMs: number;
}

/** All that the board owes a task. It follows from the events, so a crash forgets none of it. */
export function errandsOf(task: TaskState): Errand[] {
  const { dispatch, withdrawn, notices, origin, assignee } = task;
  const [notice] = notices;
  const errands: Errand[] = [];
  if (withdrawn.length > 0) errands.push({ kind: 'stop', agentId: '', dueAtMs: 0 });
  if (!task.brief) return errands;
  if (needsDispatch(task) || dispatch?.runId === '') {
    errands.push({ kind: 'dispatch', agentId: assignee, dueAtMs: 0 });
  }
  if (notice) errands.push({ kind: 'tell', agentId: origin.lead_id, dueAtMs: 0 });
  const dueAtMs = lapsesAtMs(task);
  if (dueAtMs < Infinity) errands.push({ kind: 'lapse', agentId: origin.lead_id, dueAtMs });
  return errands;
}
