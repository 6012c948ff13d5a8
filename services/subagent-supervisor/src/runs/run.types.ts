import type {
  CallContext,
  Media,
  RunArchived,
  RunClaimed,
  RunEnded,
  RunFilesNoted,
  RunQueued,
  RunRenewed,
  RunRequeued,
} from '#contracts';

export const RUN_KINDS = [
  'turn',
  'subagent',
  'delegate',
  'result',
  'session_message',
  'cron',
  'heartbeat',
  'team',
] as const;
export type RunKind = (typeof RUN_KINDS)[number];

export const RUN_STATES = ['queued', 'running', 'completed', 'failed', 'cancelled'] as const;
export type RunStateName = (typeof RUN_STATES)[number];

export type CancelCause =
  | 'cancelled'
  | 'parent_cancelled'
  | 'steered'
  | 'collected'
  | 'no_loop'
  | 'disabled'
  | 'revoked'
  | 'erased';
export type Cause = CancelCause | 'finished' | 'error' | 'lease_expired' | 'timeout' | 'unheard';

/** Where a caller stands: all that a run which continues its work must inherit. */
export interface Lineage {
  context: CallContext;
  runId: string;
  depth: number;
  origins: CallContext[];
  delegators: string[];
}

/** The part of a run's order that holds people's text. */
export interface Brief {
  context: CallContext;
  message: string;
  label: string;
  model: string;
  media: Media[];
  origins: CallContext[];
  parent?: Lineage;
  keyId?: string;
  team?: string;
}

export interface Outcome {
  result: string;
  error: string;
  /** Copies, in the parent's workspace when the run has a parent. */
  media: Media[];
  /** The copy that each `MEDIA:` mark of the result stands for. */
  marks?: [spelled: string, kept: string][];
}

export type Ending = RunEnded & { state: RunStateName; cause: Cause };

export type Canceller = Partial<Pick<RunEnded, 'stopped_by' | 'cancelled_by'>>;

export type RunEvent =
  | { type: 'queued'; data: RunQueued; payload?: Brief }
  | { type: 'claimed'; data: RunClaimed }
  | { type: 'renewed'; data: RunRenewed }
  | { type: 'files_noted'; data: RunFilesNoted; payload?: { files: Media[] } }
  | { type: 'requeued'; data: RunRequeued & { cause: Cause } }
  | { type: 'ended'; data: Ending; payload?: Outcome }
  | { type: 'archived'; data: RunArchived };

export interface RunState {
  order: RunQueued;
  /** Missing once erased, as is the outcome. */
  brief?: Brief;
  state: RunStateName;
  /** Why it ended, or why it is queued again. */
  cause?: Cause;
  attempt: number;
  readyAtMs: number;
  claim?: RunClaimed;
  /** It went to an early claim, and nothing shows yet that a worker has it. */
  isInDoubt?: boolean;
  /** Attempts that lapsed in doubt, and so took none of the retries. */
  freeOffers: number;
  heardAtMs: number;
  files: Media[];
  outcome?: Outcome;
  ending?: Ending;
  archived: boolean;
}

export interface Run extends RunState {
  tenant: string;
  id: string;
}

export interface RunOrder {
  /** An order whose key the tenant has used before gives that run. */
  key: string;
  kind: RunKind;
  /** Without a session key the run gets a session of its own, unless it is a turn or a result. */
  context: CallContext;
  message: string;
  label?: string;
  reference?: string;
  media?: Media[];
  origins?: CallContext[];
  depth?: number;
  delegators?: string[];
  parent?: Lineage;
  /** The key that asked for it. Revoking that cancels the run, unless it has begun. */
  keyId?: string;
  /** The team that its agent must still be in when it begins. */
  team?: string;
  /** Whether the outcome goes to the parent's session as a new run. */
  reports?: boolean;
  model?: string;
  maxIterations?: number;
  maxRetries?: number;
  /** When set, an error is retried like a lost lease, after this delay, which doubles. */
  retryDelayMs?: number;
  timeoutMs?: number;
  archiveAfterMs?: number;
}
