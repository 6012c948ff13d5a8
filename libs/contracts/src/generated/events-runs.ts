// Generated from proto/toolplane/events/v1/runs.proto.
import type { Shape } from '#wire';

/** run.queued. Sessions and their owners appear as keyed digests. Times are Unix milliseconds. */
export interface RunQueued {
  kind: string;
  agent_id: string;
  session: string;
  owner: string;
  person: string;
  /** Its place among the tenant's runs. */
  position: number;
  reference: string;
  parent_run_id: string;
  parent_agent_id: string;
  parent_session: string;
  /** Whether its outcome goes to the parent's session as a new run. */
  reports: boolean;
  depth: number;
  /** The agents that delegated, one to the next, to bring this run about. */
  delegators: string[];
  max_iterations: number;
  max_retries: number;
  /** When set, an error is retried like a lost lease, after this delay, which doubles. */
  retry_delay_ms?: number;
  deadline_ms?: number;
  archive_after_ms: number;
  at_ms: number;
}
export const runQueuedShape: Shape<RunQueued> = {
  name: 'RunQueued',
  fields: [
    ['kind', 'string'],
    ['agent_id', 'string'],
    ['session', 'string'],
    ['owner', 'string'],
    ['person', 'string'],
    ['position', 'number'],
    ['reference', 'string'],
    ['parent_run_id', 'string'],
    ['parent_agent_id', 'string'],
    ['parent_session', 'string'],
    ['reports', 'bool'],
    ['depth', 'uint'],
    ['delegators', 'string', 'list'],
    ['max_iterations', 'uint'],
    ['max_retries', 'uint'],
    ['retry_delay_ms', 'uint', 'optional'],
    ['deadline_ms', 'number', 'optional'],
    ['archive_after_ms', 'number'],
    ['at_ms', 'number'],
  ],
};

/** run.claimed */
export interface RunClaimed {
  attempt: number;
  lease_ms: number;
  /** The agents that the loop asked for. Empty: all. */
  serves: string[];
  at_ms: number;
  /** The claim was sent before the run was queued or last heard of, so its caller may have gone. */
  early?: boolean;
}
export const runClaimedShape: Shape<RunClaimed> = {
  name: 'RunClaimed',
  fields: [
    ['attempt', 'uint'],
    ['lease_ms', 'uint'],
    ['serves', 'string', 'list'],
    ['at_ms', 'number'],
    ['early', 'bool', 'optional'],
  ],
};

/** run.renewed */
export interface RunRenewed {
  at_ms: number;
}
export const runRenewedShape: Shape<RunRenewed> = {
  name: 'RunRenewed',
  fields: [
    ['at_ms', 'number'],
  ],
};

/** run.files_noted */
export interface RunFilesNoted {
  count: number;
}
export const runFilesNotedShape: Shape<RunFilesNoted> = {
  name: 'RunFilesNoted',
  fields: [
    ['count', 'uint'],
  ],
};

/** run.requeued */
export interface RunRequeued {
  /** lease_expired, error, or unheard for a claim whose caller had gone. */
  cause: string;
  ready_at_ms: number;
}
export const runRequeuedShape: Shape<RunRequeued> = {
  name: 'RunRequeued',
  fields: [
    ['cause', 'string'],
    ['ready_at_ms', 'number'],
  ],
};

/** run.ended, once for each run. The CloudEvent's subject is the run's id. */
export interface RunEnded {
  /** completed, failed or cancelled. */
  state: string;
  /** finished, error, lease_expired, timeout, cancelled, parent_cancelled, steered, collected, no_loop, disabled, revoked or erased. */
  cause: string;
  kind: string;
  agent_id: string;
  reference: string;
  at_ms: number;
  /** The record id of the tool call that cancelled it, if one did. */
  stopped_by: string;
  /** The name of the administrator who cancelled it, if one did. */
  cancelled_by?: string;
}
export const runEndedShape: Shape<RunEnded> = {
  name: 'RunEnded',
  fields: [
    ['state', 'string'],
    ['cause', 'string'],
    ['kind', 'string'],
    ['agent_id', 'string'],
    ['reference', 'string'],
    ['at_ms', 'number'],
    ['stopped_by', 'string'],
    ['cancelled_by', 'string', 'optional'],
  ],
};

/** run.archived */
export interface RunArchived {
}
export const runArchivedShape: Shape<RunArchived> = {
  name: 'RunArchived',
  fields: [
  ],
};

/** delivery.queued */
export interface DeliveryQueued {
  agent_id: string;
  channel: string;
  person: string;
  position: number;
  /** Keyed digests of the turn and chat, and of each file, so that no file goes twice in a turn. */
  turn: string;
  files: string[];
  at_ms: number;
}
export const deliveryQueuedShape: Shape<DeliveryQueued> = {
  name: 'DeliveryQueued',
  fields: [
    ['agent_id', 'string'],
    ['channel', 'string'],
    ['person', 'string'],
    ['position', 'number'],
    ['turn', 'string'],
    ['files', 'string', 'list'],
    ['at_ms', 'number'],
  ],
};

/** delivery.claimed */
export interface DeliveryClaimed {
  attempt: number;
  expires_at_ms: number;
}
export const deliveryClaimedShape: Shape<DeliveryClaimed> = {
  name: 'DeliveryClaimed',
  fields: [
    ['attempt', 'uint'],
    ['expires_at_ms', 'number'],
  ],
};

/** delivery.requeued */
export interface DeliveryRequeued {
  /** lease_expired, error, or unheard for a claim whose caller had gone. */
  cause: string;
  ready_at_ms: number;
}
export const deliveryRequeuedShape: Shape<DeliveryRequeued> = {
  name: 'DeliveryRequeued',
  fields: [
    ['cause', 'string'],
    ['ready_at_ms', 'number'],
  ],
};

/** delivery.ended */
export interface DeliveryEnded {
  /** delivered or failed. */
  state: string;
  /** sent, error, lease_expired, unclaimed or erased. */
  cause: string;
}
export const deliveryEndedShape: Shape<DeliveryEnded> = {
  name: 'DeliveryEnded',
  fields: [
    ['state', 'string'],
    ['cause', 'string'],
  ],
};
