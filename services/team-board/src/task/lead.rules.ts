import { ok, refuse, type TaskStamp } from '#contracts';
import { type Decision, said, wrongStatus } from './decision.ts';
import { isFinished } from './task-state.ts';
import type { Authority, LeadChange, TaskState } from './task.types.ts';

export function decideForLead(command: LeadChange & Authority, task: TaskState): Decision {
  const { stamp } = command;
  if (!command.leads) {
    const advice = 'Ask the lead for it in a comment.';
    return refuse('denied', `Only the team's lead may ${command.type} a task. ${advice}`);
  }
  switch (command.type) {
    case 'assign':
      return assign(task, command.assignee, stamp);
    case 'update':
      return update(task, command, stamp);
    case 'approve':
      if (!awaitsVerdict(task)) return wrongStatus(task, 'Only a task in review can be approved.');
      return ok([{ type: 'approved', data: { stamp } }]);
    case 'reject':
      if (!awaitsVerdict(task)) return wrongStatus(task, 'Only a task in review can be rejected.');
      return ok([{ type: 'rejected', data: { stamp }, ...said(command.text) }]);
    case 'cancel':
      if (task.status === 'cancelled') return ok([]);
      if (isFinished(task)) return wrongStatus(task, 'It can no longer be cancelled.');
      return ok([{ type: 'cancelled', data: { stamp }, ...said(command.text) }]);
    case 'retry':
      if (task.status !== 'failed' && task.status !== 'stale') {
        return wrongStatus(task, 'Only a failed or stale task can be retried.');
      }
      return ok([{ type: 'retried', data: { stamp } }]);
  }
}

/** Work that went stale while it waited for the lead can still be judged. */
const awaitsVerdict = ({ status, result }: TaskState): boolean =>
  status === 'in_review' || (status === 'stale' && result !== '');

function assign(task: TaskState, assignee: string, stamp: TaskStamp): Decision {
  if (isFinished(task)) return wrongStatus(task, 'Create a new task instead.');
  if (task.status === 'in_review') return wrongStatus(task, 'Approve or reject it first.');
  const isUnderWay = task.status !== 'failed' && task.status !== 'stale';
  if (isUnderWay && task.assignee === assignee) return ok([]);
  return ok([{ type: 'assigned', data: { stamp, assignee } }]);
}

function update(
  task: TaskState,
  { wording, priority = task.priority, links = task }: Extract<LeadChange, { type: 'update' }>,
  stamp: TaskStamp,
): Decision {
  if (isFinished(task)) return wrongStatus(task, 'It can no longer be changed.');
  const hasBegun = task.status === 'in_progress' || task.status === 'in_review';
  if (hasBegun && links.waitingFor.length > 0) {
    return wrongStatus(task, 'Work has begun, so it cannot be made to wait for another.');
  }
  const data = { stamp, priority, blocked_by: links.dependsOn, waiting_for: links.waitingFor };
  return ok([{ type: 'updated', data, payload: wording }]);
}
