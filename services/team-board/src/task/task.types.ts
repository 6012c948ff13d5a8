import type {
  CallContext,
  TaskAsked,
  TaskAssigned,
  TaskClaimed,
  TaskComment,
  TaskCreated,
  TaskDispatched,
  TaskInterrupted,
  TaskLeadTold,
  TaskMoved,
  TaskProgressed,
  TaskStamp,
  TaskUnblocked,
  TaskUpdated,
} from '#contracts';

export const TASK_STATUSES = [
  'pending',
  'blocked',
  'in_progress',
  'in_review',
  'completed',
  'failed',
  'cancelled',
  'stale',
] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export interface Wording {
  subject: string;
  description: string;
}

export interface Brief extends Wording {
  /** Where the lead hears of the task. Its user and chat are also those of the task's runs. */
  context: CallContext;
}

type Said = { text: string };
type Plain = 'reminded' | 'approved' | 'stalled' | 'retried';
type Spoken =
  | 'commented'
  | 'attached'
  | 'answered'
  | 'submitted'
  | 'completed'
  | 'rejected'
  | 'cancelled';

export type TaskEvent =
  | { type: 'created'; data: TaskCreated; payload?: Brief }
  | { type: 'updated'; data: TaskUpdated; payload?: Partial<Wording> }
  | { type: 'assigned'; data: TaskAssigned }
  | { type: 'unblocked'; data: TaskUnblocked }
  | { type: 'dispatched' | 'run_started' | 'run_closed'; data: TaskDispatched }
  | { type: 'claimed'; data: TaskClaimed }
  | { type: 'progressed'; data: TaskProgressed; payload?: Said }
  | { type: 'asked'; data: TaskAsked; payload?: Said }
  | { type: 'released' | 'failed'; data: TaskInterrupted; payload?: Said }
  | { type: 'lead_told'; data: TaskLeadTold }
  | { type: Plain; data: TaskMoved }
  | { type: Spoken; data: TaskMoved; payload?: Said };

/** One handing of the task to its owner. It is recorded before the supervisor is asked for a run. */
export interface Dispatch {
  number: number;
  agentId: string;
  /** Empty until the supervisor has answered. */
  runId: string;
}

/** News that the lead has yet to be given. */
export interface Notice {
  number: number;
  kind: 'completed' | 'submitted' | 'failed' | 'cancelled' | 'stalled' | 'released' | 'asked';
  from: string;
  text: string;
  /** The run whose files go with it. */
  runId: string;
}

export interface Question {
  text: string;
  remindAtMs: number;
  intervalMs: number;
  remindersLeft: number;
}

export interface TaskState {
  origin: TaskCreated;
  /** Missing once erased. */
  brief?: Brief;
  status: TaskStatus;
  owner: string;
  /** Whom the lead chose. A task that was only claimed has none, and is not dispatched. */
  assignee: string;
  priority: number;
  dependsOn: string[];
  waitingFor: string[];
  percent: number;
  result: string;
  reason: string;
  question?: Question;
  comments: TaskComment[];
  /** The paths of their kept copies. */
  attachments: string[];
  /** The run in which the owner claimed it, if any. */
  claimedIn: string;
  dispatch?: Dispatch;
  /** Dispatches whose runs are no longer wanted, and have yet to be stopped. */
  withdrawn: Dispatch[];
  dispatchCount: number;
  /** Workers lost since the lead last handed it out. */
  losses: number;
  notices: Notice[];
  noticeCount: number;
  /** The tool calls that have taken effect, so that a resumed one does not take effect again. */
  recordIds: string[];
  activeAtMs: number;
}

export interface Task extends TaskState {
  tenant: string;
  id: string;
}

export interface Links {
  dependsOn: string[];
  waitingFor: string[];
}

export interface RunOutcome {
  state: string;
  cause: string;
  result: string;
  error: string;
}

export type LeadChange =
  | { type: 'assign'; assignee: string }
  | { type: 'update'; wording: Partial<Wording>; priority?: number; links?: Links }
  | { type: 'approve' | 'retry' }
  | { type: 'reject' | 'cancel'; text: string };

export type MemberChange =
  | { type: 'claim'; runId: string }
  | { type: 'complete' | 'review' | 'attach' | 'clear_ask_user' | 'comment'; text: string }
  | { type: 'block'; text: string }
  | { type: 'progress'; percent?: number; text: string }
  | { type: 'ask_user'; text: string; intervalMs: number; remindersMax: number };

/** What the board does by itself, as time passes and as runs come and go. */
export type BoardChange =
  | { type: 'unblock'; taskId: string }
  | { type: 'dispatch' | 'lapse' | 'team_removed' }
  | { type: 'member_left'; agentId: string }
  | { type: 'note_run' | 'run_claimed' | 'close_run'; number: number; runId: string }
  | { type: 'run_ended'; number: number; runId: string; outcome: RunOutcome }
  | { type: 'note_told'; number: number; runId: string };

export interface Creation {
  type: 'create';
  origin: Omit<TaskCreated, 'stamp'>;
  brief: Brief;
  assignee: string;
}

export type TaskChange = Creation | LeadChange | MemberChange | BoardChange;

export interface Authority {
  stamp: TaskStamp;
  /** The team's lead, or an operator. */
  leads: boolean;
}

export type TaskCommand = TaskChange & Authority;
