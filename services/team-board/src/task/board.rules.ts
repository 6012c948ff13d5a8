import type { TaskStamp } from '#contracts';
import { said } from './decision.ts';
import { handIn } from './member.rules.ts';
import { isFinished, isWorkable, lapsesAtMs, needsDispatch } from './task-state.ts';
import type { Authority, BoardChange, RunOutcome, TaskEvent, TaskState } from './task.types.ts';

const LOSSES_MAX = 3;

/** News may come twice, late or out of order, so what no longer applies records nothing. */
export function decideForBoard(command: BoardChange & Authority, task: TaskState): TaskEvent[] {
  const { stamp } = command;
  switch (command.type) {
    case 'unblock':
      if (isFinished(task) || !task.waitingFor.includes(command.taskId)) return [];
      return [{ type: 'unblocked', data: { stamp, task_id: command.taskId } }];
    case 'dispatch':
      if (!needsDispatch(task)) return [];
      return [{ type: 'dispatched', data: { stamp, number: task.dispatchCount + 1, run_id: '' } }];
    case 'lapse':
      return stamp.at_ms < lapsesAtMs(task) ? [] : [lapse(task, stamp)];
    case 'team_removed':
      if (isFinished(task)) return [];
      return [{ type: 'cancelled', data: { stamp }, ...said('Its team was removed.') }];
    case 'member_left': {
      const awaitsOwner = isWorkable(task) || task.status === 'blocked';
      if (!awaitsOwner || task.owner !== command.agentId) return [];
      const reason = said(`${task.owner} is no longer in the team.`);
      return [{ type: 'failed', data: { stamp, cause: 'left_team' }, ...reason }];
    }
    case 'note_told': {
      const { number, runId } = command;
      if (!task.notices.some((notice) => notice.number === number)) return [];
      return [{ type: 'lead_told', data: { stamp, number, run_id: runId } }];
    }
    default:
      return decideOnRun(command, task);
  }
}

function decideOnRun(command: BoardChange & Authority, task: TaskState): TaskEvent[] {
  if (!('number' in command)) return [];
  const { stamp, number, runId } = command;
  const data = { stamp, number, run_id: runId };
  const dispatch = [task.dispatch, ...task.withdrawn].find((entry) => entry?.number === number);
  if (!dispatch) {
    const lostItsClaimant =
      command.type === 'run_ended' &&
      command.outcome.state !== 'completed' &&
      runId === task.claimedIn;
    return lostItsClaimant ? [lose(task, command.outcome.cause, stamp)] : [];
  }
  const started: TaskEvent[] = dispatch.runId ? [] : [{ type: 'run_started', data }];
  const byOwner = { ...stamp, agent_id: dispatch.agentId, dispatch: number };
  const isCurrent = dispatch === task.dispatch;
  switch (command.type) {
    case 'run_claimed':
      if (!isCurrent || task.status !== 'pending') return started;
      return [...started, { type: 'claimed', data: { stamp: byOwner, run_id: runId } }];
    case 'close_run':
      return [{ type: 'run_closed', data }];
    case 'run_ended':
      // A task that waits for the user's answer outlasts its run.
      if (!isCurrent || task.question) return [{ type: 'run_closed', data }];
      return [...started, conclude(task, command.outcome, byOwner)];
    default:
      return started;
  }
}

function conclude(task: TaskState, outcome: RunOutcome, stamp: TaskStamp): TaskEvent {
  const { state, cause, result, error } = outcome;
  if (task.status === 'in_review') return handIn(task, 'review', result, stamp);
  if (state === 'completed') return handIn(task, 'complete', result, stamp);
  if (cause === 'lease_expired' || cause === 'disabled') return lose(task, cause, stamp);
  return { type: 'failed', data: { stamp, cause }, ...said(error) };
}

function lose(task: TaskState, cause: string, stamp: TaskStamp): TaskEvent {
  const data = { stamp, cause };
  if (cause === 'disabled' || task.losses + 1 < LOSSES_MAX) return { type: 'released', data };
  return { type: 'failed', data, ...said(`Its worker was lost ${LOSSES_MAX} times.`) };
}

function lapse(task: TaskState, stamp: TaskStamp): TaskEvent {
  if (task.question) return { type: 'reminded', data: { stamp } };
  if (task.status === 'in_progress') return lose(task, 'lock_expired', stamp);
  return { type: 'stalled', data: { stamp } };
}
