// Generated from proto/toolplane/events/v1/tasks.proto.
import type { Shape } from '#wire';

/** Every event of a task says who brought it about, and when. The CloudEvent's subject is the task. */
export interface TaskStamp {
  /** An agent's id. Empty for the board itself, and for an operator. */
  agent_id: string;
  by_operator: boolean;
  /** The tool call, as the journal knows it. */
  record_id: string;
  /** Which of the task's dispatches the agent was working in. 0 for none. */
  dispatch: number;
  /** Unix milliseconds. */
  at_ms: number;
}
export const taskStampShape: Shape<TaskStamp> = {
  name: 'TaskStamp',
  fields: [
    ['agent_id', 'string'],
    ['by_operator', 'bool'],
    ['record_id', 'string'],
    ['dispatch', 'uint'],
    ['at_ms', 'number'],
  ],
};

/** task.created */
export interface TaskCreated {
  stamp: TaskStamp;
  team: string;
  /** The agent that hears how the task goes. */
  lead_id: string;
  /** Its place among the tenant's tasks. */
  position: number;
  /** Keyed digests of the group or user that it is listed for, and of the user who asked for it. */
  audience: string;
  person: string;
  task_type: string;
  require_approval: boolean;
  priority: number;
  blocked_by: string[];
  /** Those of blocked_by that were unfinished. */
  waiting_for: string[];
}
export const taskCreatedShape: Shape<TaskCreated> = {
  name: 'TaskCreated',
  fields: [
    ['stamp', () => taskStampShape],
    ['team', 'string'],
    ['lead_id', 'string'],
    ['position', 'number'],
    ['audience', 'string'],
    ['person', 'string'],
    ['task_type', 'string'],
    ['require_approval', 'bool'],
    ['priority', 'number'],
    ['blocked_by', 'string', 'list'],
    ['waiting_for', 'string', 'list'],
  ],
};

/** task.updated */
export interface TaskUpdated {
  stamp: TaskStamp;
  priority: number;
  blocked_by: string[];
  waiting_for: string[];
}
export const taskUpdatedShape: Shape<TaskUpdated> = {
  name: 'TaskUpdated',
  fields: [
    ['stamp', () => taskStampShape],
    ['priority', 'number'],
    ['blocked_by', 'string', 'list'],
    ['waiting_for', 'string', 'list'],
  ],
};

/** task.assigned */
export interface TaskAssigned {
  stamp: TaskStamp;
  assignee: string;
}
export const taskAssignedShape: Shape<TaskAssigned> = {
  name: 'TaskAssigned',
  fields: [
    ['stamp', () => taskStampShape],
    ['assignee', 'string'],
  ],
};

/** task.unblocked, once for each task that it waited for. */
export interface TaskUnblocked {
  stamp: TaskStamp;
  task_id: string;
}
export const taskUnblockedShape: Shape<TaskUnblocked> = {
  name: 'TaskUnblocked',
  fields: [
    ['stamp', () => taskStampShape],
    ['task_id', 'string'],
  ],
};

/** task.dispatched, task.run_started, task.run_closed */
export interface TaskDispatched {
  stamp: TaskStamp;
  number: number;
  run_id: string;
}
export const taskDispatchedShape: Shape<TaskDispatched> = {
  name: 'TaskDispatched',
  fields: [
    ['stamp', () => taskStampShape],
    ['number', 'uint'],
    ['run_id', 'string'],
  ],
};

/** task.claimed */
export interface TaskClaimed {
  stamp: TaskStamp;
  run_id: string;
}
export const taskClaimedShape: Shape<TaskClaimed> = {
  name: 'TaskClaimed',
  fields: [
    ['stamp', () => taskStampShape],
    ['run_id', 'string'],
  ],
};

/** task.progressed */
export interface TaskProgressed {
  stamp: TaskStamp;
  percent: number;
}
export const taskProgressedShape: Shape<TaskProgressed> = {
  name: 'TaskProgressed',
  fields: [
    ['stamp', () => taskStampShape],
    ['percent', 'uint'],
  ],
};

/** task.asked */
export interface TaskAsked {
  stamp: TaskStamp;
  reminder_interval_ms: number;
  /** 0 is no limit. */
  reminders_max: number;
}
export const taskAskedShape: Shape<TaskAsked> = {
  name: 'TaskAsked',
  fields: [
    ['stamp', () => taskStampShape],
    ['reminder_interval_ms', 'number'],
    ['reminders_max', 'uint'],
  ],
};

/** task.released, task.failed */
export interface TaskInterrupted {
  stamp: TaskStamp;
  /** blocker, lock_expired, left_team, or the cause of the event run.ended. */
  cause: string;
}
export const taskInterruptedShape: Shape<TaskInterrupted> = {
  name: 'TaskInterrupted',
  fields: [
    ['stamp', () => taskStampShape],
    ['cause', 'string'],
  ],
};

/** task.lead_told */
export interface TaskLeadTold {
  stamp: TaskStamp;
  number: number;
  /** The run that carries the news. Empty if the lead's session has been erased. */
  run_id: string;
}
export const taskLeadToldShape: Shape<TaskLeadTold> = {
  name: 'TaskLeadTold',
  fields: [
    ['stamp', () => taskStampShape],
    ['number', 'uint'],
    ['run_id', 'string'],
  ],
};

/** task.commented, task.attached, task.reminded, task.answered, task.submitted, task.completed, task.approved, task.rejected, task.cancelled, task.stalled, task.retried */
export interface TaskMoved {
  stamp: TaskStamp;
}
export const taskMovedShape: Shape<TaskMoved> = {
  name: 'TaskMoved',
  fields: [
    ['stamp', () => taskStampShape],
  ],
};
