import type { TaskCreated, TaskStamp } from '#contracts';
import { authorOf, isFromItsRun, otherAttachments } from './task-state.ts';
import type { Brief, Dispatch, Notice, TaskEvent, TaskState } from './task.types.ts';

/** The board's own bookkeeping is no sign that anyone is working on the task. */
const BOOKKEEPING = new Set<TaskEvent['type']>(['lead_told', 'run_started', 'run_closed']);

export function evolve(task: TaskState | undefined, event: TaskEvent): TaskState | undefined {
  if (event.type === 'created') return created(event.data, event.payload);
  if (!task) return task;
  const { record_id, at_ms } = event.data.stamp;
  return {
    ...(planned(task, event) ?? worked(task, event) ?? ended(task, event) ?? booked(task, event)),
    recordIds: record_id ? [...task.recordIds, record_id] : task.recordIds,
    activeAtMs: BOOKKEEPING.has(event.type) ? task.activeAtMs : at_ms,
  };
}

function created(origin: TaskCreated, brief: Brief | undefined): TaskState {
  return {
    origin,
    brief,
    status: origin.waiting_for.length > 0 ? 'blocked' : 'pending',
    owner: '',
    assignee: '',
    priority: origin.priority,
    dependsOn: origin.blocked_by,
    waitingFor: origin.waiting_for,
    percent: 0,
    result: '',
    reason: '',
    comments: [],
    attachments: [],
    claimedIn: '',
    withdrawn: [],
    dispatchCount: 0,
    losses: 0,
    notices: [],
    noticeCount: 0,
    recordIds: [],
    activeAtMs: origin.stamp.at_ms,
  };
}

/** Who is to do it, and when. */
function planned(task: TaskState, event: TaskEvent): TaskState | undefined {
  const { stamp } = event.data;
  switch (event.type) {
    case 'assigned':
      return handedOut(task, stamp, event.data.assignee);
    case 'retried':
      return handedOut(task, stamp, task.owner);
    case 'rejected':
      return handedOut(noted(task, 'rejection', stamp, textOf(event)), stamp, task.owner);
    case 'updated': {
      const { priority, blocked_by: dependsOn, waiting_for: waitingFor } = event.data;
      const brief = task.brief && { ...task.brief, ...event.payload };
      const next = { ...task, brief, priority, dependsOn, waitingFor };
      const moves =
        task.status === 'blocked' || (task.status === 'pending' && waitingFor.length > 0);
      return moves ? queued(next, stamp) : next;
    }
    case 'unblocked': {
      const waitingFor = task.waitingFor.filter((id) => id !== event.data.task_id);
      const next = { ...task, waitingFor };
      return task.status === 'blocked' ? queued(next, stamp) : next;
    }
    case 'released': {
      const { cause } = event.data;
      const losses = task.losses + (cause === 'disabled' ? 0 : 1);
      const next = { ...queued(task, stamp), owner: task.assignee, losses };
      // Nobody would take up an unassigned task again unless the lead heard of it.
      return task.assignee ? next : told(next, 'released', stamp, '', task);
    }
    default:
      return undefined;
  }
}

function worked(task: TaskState, event: TaskEvent): TaskState | undefined {
  const { stamp } = event.data;
  const text = textOf(event);
  switch (event.type) {
    case 'claimed': {
      const base = isFromItsRun(task, stamp) ? task : dropped(task, stamp);
      return {
        ...base,
        status: 'in_progress',
        owner: stamp.agent_id,
        claimedIn: event.data.run_id,
      };
    }
    case 'progressed':
      return { ...noted(task, 'progress', stamp, text), percent: event.data.percent };
    case 'commented':
      return noted(task, 'note', stamp, text);
    case 'attached':
      return text ? { ...task, attachments: [...otherAttachments(task, text), text] } : task;
    case 'asked': {
      const { reminder_interval_ms: intervalMs, reminders_max } = event.data;
      const remindAtMs = stamp.at_ms + intervalMs;
      const question = { text, intervalMs, remindAtMs, remindersLeft: reminders_max || Infinity };
      return told({ ...noted(task, 'question', stamp, text), question }, 'asked', stamp, text);
    }
    case 'reminded': {
      if (!task.question) return task;
      const { intervalMs, remindersLeft } = task.question;
      const next = { remindAtMs: stamp.at_ms + intervalMs, remindersLeft: remindersLeft - 1 };
      const question = { ...task.question, ...next };
      return told({ ...task, question }, 'asked', stamp, question.text);
    }
    case 'answered': {
      const next = { ...noted(task, 'answer', stamp, text), question: undefined };
      const ownerCarriesOn = stamp.agent_id === task.owner;
      return ownerCarriesOn ? next : handedOut(next, stamp, task.owner);
    }
    default:
      return undefined;
  }
}

function ended(task: TaskState, event: TaskEvent): TaskState | undefined {
  const { stamp } = event.data;
  const text = textOf(event);
  const stopped = dropped(task, stamp);
  switch (event.type) {
    case 'submitted': {
      const next = { ...stopped, status: 'in_review', result: text } as const;
      // A run that asks for review without a result gives one when it ends. The lead hears then.
      const resultFollows = !text && stamp.record_id !== '' && isFromItsRun(task, stamp);
      if (resultFollows) return { ...next, dispatch: task.dispatch };
      return told(next, 'submitted', stamp, text, task);
    }
    case 'completed': {
      const next = { ...stopped, status: 'completed', result: text, percent: 100 } as const;
      return told(next, 'completed', stamp, text, task);
    }
    case 'approved':
      return { ...stopped, status: 'completed', percent: 100 };
    case 'failed': {
      const next =
        event.data.cause === 'blocker' ? noted(stopped, 'blocker', stamp, text) : stopped;
      return told({ ...next, status: 'failed', reason: text }, 'failed', stamp, text);
    }
    case 'cancelled':
      return told({ ...stopped, status: 'cancelled', reason: text }, 'cancelled', stamp, text);
    case 'stalled':
      return told({ ...stopped, status: 'stale' }, 'stalled', stamp, '');
    default:
      return undefined;
  }
}

function booked(task: TaskState, event: TaskEvent): TaskState {
  if (!('number' in event.data)) return task;
  const { number, run_id: runId } = event.data;
  const isOther = (entry: { number: number }): boolean => entry.number !== number;
  const withRun = (entry: Dispatch): Dispatch => (isOther(entry) ? entry : { ...entry, runId });
  const { dispatch, withdrawn } = task;
  switch (event.type) {
    case 'dispatched':
      return {
        ...task,
        dispatch: { number, agentId: task.assignee, runId },
        dispatchCount: number,
      };
    case 'run_started':
      return {
        ...task,
        dispatch: dispatch && withRun(dispatch),
        withdrawn: withdrawn.map(withRun),
      };
    case 'run_closed': {
      const kept = dispatch && isOther(dispatch) ? dispatch : undefined;
      return { ...task, dispatch: kept, withdrawn: withdrawn.filter(isOther) };
    }
    default:
      return { ...task, notices: task.notices.filter(isOther) };
  }
}

export const textOf = (event: TaskEvent): string =>
  'payload' in event && event.payload && 'text' in event.payload ? event.payload.text : '';

/** Ends the present attempt. A run that ends it itself may finish its turn; any other is stopped. */
function dropped(task: TaskState, stamp: TaskStamp): TaskState {
  const { dispatch, withdrawn } = task;
  return {
    ...task,
    dispatch: undefined,
    withdrawn: dispatch && !isFromItsRun(task, stamp) ? [...withdrawn, dispatch] : withdrawn,
    claimedIn: '',
    question: undefined,
  };
}

function queued(task: TaskState, stamp: TaskStamp): TaskState {
  return { ...dropped(task, stamp), status: task.waitingFor.length > 0 ? 'blocked' : 'pending' };
}

function handedOut(task: TaskState, stamp: TaskStamp, owner: string): TaskState {
  const assignee = owner === task.origin.lead_id ? '' : owner;
  return { ...queued(task, stamp), owner: assignee, assignee, losses: 0, percent: 0, reason: '' };
}

function noted(task: TaskState, type: string, stamp: TaskStamp, text: string): TaskState {
  if (!text) return task;
  const comment = { type, by: authorOf(stamp), at: new Date(stamp.at_ms).toISOString(), text };
  return { ...task, comments: [...task.comments, comment] };
}

/** The lead is not told what it did itself. */
function told(
  task: TaskState,
  kind: Notice['kind'],
  stamp: TaskStamp,
  text: string,
  before = task,
): TaskState {
  if (stamp.agent_id === task.origin.lead_id) return task;
  const number = task.noticeCount + 1;
  const from = authorOf(stamp) || before.owner || 'board';
  const runId = before.dispatch?.runId ?? '';
  const notice = { number, kind, from, text, runId };
  return { ...task, notices: [...task.notices, notice], noticeCount: number };
}
