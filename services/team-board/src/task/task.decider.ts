import { ok, type Refusal, refuse } from '#contracts';
import type { Decider } from '#event-store';
import { decideForBoard } from './board.rules.ts';
import type { Decision } from './decision.ts';
import { decideForLead } from './lead.rules.ts';
import { decideForMember } from './member.rules.ts';
import { evolve } from './task-evolve.ts';
import type { Authority, Creation, TaskCommand, TaskEvent, TaskState } from './task.types.ts';

const CALLS_PER_TASK_MAX = 500;
/** What may be repeated without end, unlike the calls that bring a task to its close. */
const CHATTER = new Set<TaskCommand['type']>([
  'comment',
  'progress',
  'update',
  'ask_user',
  'attach',
]);

export const NO_SUCH_TASK: Refusal = refuse(
  'not_found',
  'There is no such task on this board. List or search the tasks for its task_id.',
);

function decide(command: TaskCommand, task: TaskState | undefined): Decision {
  if (command.type === 'create') return ok(task ? [] : create(command));
  if (!task) return NO_SUCH_TASK;
  const decision = change(command, task);
  if (!decision.ok || task.brief) return decision;
  // A task that was erased takes no more text, since nobody is left to erase it for.
  return ok(decision.value.map((event) => ({ ...event, payload: undefined })));
}

function change(command: Exclude<TaskCommand, { type: 'create' }>, task: TaskState): Decision {
  if (task.recordIds.includes(command.stamp.record_id)) return ok([]);
  if (CHATTER.has(command.type) && task.recordIds.length >= CALLS_PER_TASK_MAX) {
    const limit = `This task has been changed ${CALLS_PER_TASK_MAX} times, which is the limit.`;
    return refuse('tool_failed', `${limit} Finish it, and carry on in a new one.`);
  }
  switch (command.type) {
    case 'assign':
    case 'update':
    case 'approve':
    case 'reject':
    case 'cancel':
    case 'retry':
      return decideForLead(command, task);
    case 'unblock':
    case 'dispatch':
    case 'lapse':
    case 'team_removed':
    case 'member_left':
    case 'note_run':
    case 'run_claimed':
    case 'run_ended':
    case 'close_run':
    case 'note_told':
      return ok(decideForBoard(command, task));
    default:
      return decideForMember(command, task);
  }
}

function create({ origin, brief, assignee, stamp }: Creation & Authority): TaskEvent[] {
  const created: TaskEvent = { type: 'created', data: { ...origin, stamp }, payload: brief };
  return assignee ? [created, { type: 'assigned', data: { stamp, assignee } }] : [created];
}

export const taskDecider: Decider<TaskState | undefined, TaskCommand, TaskEvent> = {
  streamType: 'task',
  initial: undefined,
  decide,
  evolve,
  userOf: (task) => task?.brief?.context.user_id,
};
