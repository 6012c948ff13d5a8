import { ok, type Refusal, refuse, type TaskStamp } from '#contracts';
import { type Decision, said, wrongStatus } from './decision.ts';
import { isFromItsRun, isWorkable, otherAttachments } from './task-state.ts';
import type { Authority, MemberChange, TaskEvent, TaskState } from './task.types.ts';

const ATTACHMENTS_MAX = 50;

type Command = MemberChange & Authority;

export function decideForMember(command: Command, task: TaskState): Decision {
  const { stamp } = command;
  switch (command.type) {
    case 'claim':
      return claim(task, command.runId, stamp);
    case 'block':
    case 'comment':
      if (command.type === 'block' && task.owner !== '' && isWorkable(task)) {
        return ok([{ type: 'failed', data: { stamp, cause: 'blocker' }, ...said(command.text) }]);
      }
      return ok([{ type: 'commented', data: { stamp }, ...said(command.text) }]);
    case 'attach':
      if (task.attachments.includes(command.text)) return ok([]);
      if (otherAttachments(task, command.text).length >= ATTACHMENTS_MAX) {
        return refuse('tool_failed', `A task has at most ${ATTACHMENTS_MAX} attachments.`);
      }
      return ok([{ type: 'attached', data: { stamp }, ...said(command.text) }]);
    case 'clear_ask_user':
      if (!command.leads && stamp.agent_id !== task.owner) return notOwner(task, command.type);
      return ok(
        task.question ? [{ type: 'answered', data: { stamp }, ...said(command.text) }] : [],
      );
    default:
      return decideForOwner(command, task);
  }
}

function claim(task: TaskState, runId: string, stamp: TaskStamp): Decision {
  const isOwner = task.owner === stamp.agent_id;
  if (task.status === 'pending' && (isOwner || task.owner === '')) {
    return ok([{ type: 'claimed', data: { stamp, run_id: runId } }]);
  }
  if (!isWorkable(task)) return notWorkable(task);
  if (isFromItsRun(task, stamp)) return ok([]);
  // One agent may have several workers, so even its own second claim must lose.
  const advice = isOwner ? 'If that was you, carry on.' : 'Pick another.';
  return refuse('tool_failed', `${task.owner} has this task already. ${advice}`);
}

function decideForOwner(command: Command, task: TaskState): Decision {
  const { stamp, type } = command;
  if (stamp.agent_id !== task.owner) return notOwner(task, type);
  const isHandedIn = task.status === 'in_review' || task.status === 'completed';
  if (type === 'complete' && isHandedIn && (task.result || !task.dispatch)) {
    const awaitsLead = task.status === 'in_review';
    return awaitsLead ? wrongStatus(task, 'The lead approves or rejects it.') : ok([]);
  }
  if (type === 'complete' && isHandedIn) return ok([handIn(task, 'review', command.text, stamp)]);
  if (!isWorkable(task)) return notWorkable(task);
  switch (command.type) {
    case 'progress': {
      const percent = Math.max(task.percent, command.percent ?? 0);
      const data = { stamp, percent };
      return ok([...begun(task, stamp), { type: 'progressed', data, ...said(command.text) }]);
    }
    case 'ask_user': {
      const { intervalMs, remindersMax, text } = command;
      const data = { stamp, reminder_interval_ms: intervalMs, reminders_max: remindersMax };
      return ok([...begun(task, stamp), { type: 'asked', data, ...said(text) }]);
    }
    case 'complete':
    case 'review':
      return ok([handIn(task, command.type, command.text, stamp)]);
    default:
      return ok([]);
  }
}

const begun = (task: TaskState, stamp: TaskStamp): TaskEvent[] =>
  task.status === 'pending' ? [{ type: 'claimed', data: { stamp, run_id: '' } }] : [];

export function handIn(
  task: TaskState,
  how: 'complete' | 'review',
  result: string,
  stamp: TaskStamp,
): TaskEvent {
  const type = how === 'review' || task.origin.require_approval ? 'submitted' : 'completed';
  return { type, data: { stamp }, ...said(result) };
}

function notOwner({ owner }: TaskState, action: string): Refusal {
  const fact = owner ? `${owner} owns this one.` : 'Nobody owns this one: claim it first.';
  return refuse('denied', `Only a task's owner may use ${action} on it. ${fact}`);
}

function notWorkable(task: TaskState): Refusal {
  if (task.status !== 'blocked') return wrongStatus(task, 'There is no work to do on it now.');
  return wrongStatus(task, `It waits for ${task.waitingFor.join(', ')}.`);
}
