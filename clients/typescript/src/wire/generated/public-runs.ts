// Generated from proto/toolplane/v1/runs.proto.
import { operation, type Shape } from '../shape.ts';
import { type CallContext, callContextShape } from './public-tools.ts';
import { type Media, mediaShape } from './public-tools.ts';

export interface ClaimRunRequest {
  /** Empty: every agent that the key may act for. */
  agent_ids: string[];
  wait_ms: number;
  /** From 1,000 to 600,000. The default is 30,000. */
  lease_ms?: number;
}
export const claimRunRequestShape: Shape<ClaimRunRequest> = {
  name: 'ClaimRunRequest',
  fields: [
    ['agent_ids', 'string', 'list'],
    ['wait_ms', 'uint'],
    ['lease_ms', 'uint', 'optional'],
  ],
};

export interface BeginRunRequest {
  context: CallContext;
  lease_ms?: number;
}
export const beginRunRequestShape: Shape<BeginRunRequest> = {
  name: 'BeginRunRequest',
  fields: [
    ['context', () => callContextShape],
    ['lease_ms', 'uint', 'optional'],
  ],
};

export interface LeasedRun {
  run_id: string;
  lease: string;
  /** Renew well within this time. */
  lease_ms: number;
  /** turn, subagent, delegate, result, session_message, cron, heartbeat or team. */
  kind: string;
  /** What the agent is to act on. */
  message: string;
  model?: string;
  max_iterations: number;
  /** Call tools with this. */
  context: CallContext;
  /** From 1. A later one follows a worker that was lost, whose calls may have taken effect. */
  attempt: number;
  /** Files that came with the message. Each path names a copy, as it was when sent. */
  media: Media[];
  /** The trace that caused the run, when tracing is on. Send it as a header with the run's requests. */
  traceparent?: string;
}
export const leasedRunShape: Shape<LeasedRun> = {
  name: 'LeasedRun',
  fields: [
    ['run_id', 'string'],
    ['lease', 'string'],
    ['lease_ms', 'uint'],
    ['kind', 'string'],
    ['message', 'string'],
    ['model', 'string', 'optional'],
    ['max_iterations', 'uint'],
    ['context', () => callContextShape],
    ['attempt', 'uint'],
    ['media', () => mediaShape, 'list'],
    ['traceparent', 'string', 'optional'],
  ],
};

export interface RunOffer {
  run?: LeasedRun;
}
export const runOfferShape: Shape<RunOffer> = {
  name: 'RunOffer',
  fields: [
    ['run', () => leasedRunShape, 'optional'],
  ],
};

export interface RenewRunRequest {
  run_id: string;
  lease: string;
}
export const renewRunRequestShape: Shape<RenewRunRequest> = {
  name: 'RenewRunRequest',
  fields: [
    ['run_id', 'string'],
    ['lease', 'string'],
  ],
};

export interface RunRenewal {
  /** Stop working: the run has ended without you. */
  cancelled: boolean;
  lease_ms: number;
}
export const runRenewalShape: Shape<RunRenewal> = {
  name: 'RunRenewal',
  fields: [
    ['cancelled', 'bool'],
    ['lease_ms', 'uint'],
  ],
};

export interface FinishRunRequest {
  run_id: string;
  lease: string;
  result: string;
  /** Text, or an object with a message. */
  error?: unknown;
  /** Workspace files for the parent, beyond those that tools reported as media. */
  files: string[];
}
export const finishRunRequestShape: Shape<FinishRunRequest> = {
  name: 'FinishRunRequest',
  fields: [
    ['run_id', 'string'],
    ['lease', 'string'],
    ['result', 'string'],
    ['error', 'json', 'optional'],
    ['files', 'string', 'list'],
  ],
};

export interface FinishedRun {
  /** completed, failed, cancelled, or queued when it will be tried again. */
  state: string;
}
export const finishedRunShape: Shape<FinishedRun> = {
  name: 'FinishedRun',
  fields: [
    ['state', 'string'],
  ],
};

export interface CancelRunsRequest {
  run_id: string;
  session_key: string;
  /** With session_key: only this agent's session of that name. */
  agent_id: string;
}
export const cancelRunsRequestShape: Shape<CancelRunsRequest> = {
  name: 'CancelRunsRequest',
  fields: [
    ['run_id', 'string'],
    ['session_key', 'string'],
    ['agent_id', 'string'],
  ],
};

export interface CancelledRuns {
  run_ids: string[];
}
export const cancelledRunsShape: Shape<CancelledRuns> = {
  name: 'CancelledRuns',
  fields: [
    ['run_ids', 'string', 'list'],
  ],
};

export interface ClaimDeliveryRequest {
  agent_ids: string[];
  wait_ms: number;
  lease_ms?: number;
  /** Empty: every channel that no built-in adapter serves. */
  channels: string[];
}
export const claimDeliveryRequestShape: Shape<ClaimDeliveryRequest> = {
  name: 'ClaimDeliveryRequest',
  fields: [
    ['agent_ids', 'string', 'list'],
    ['wait_ms', 'uint'],
    ['lease_ms', 'uint', 'optional'],
    ['channels', 'string', 'list'],
  ],
};

export interface LeasedDelivery {
  delivery_id: string;
  lease: string;
  lease_ms: number;
  channel: string;
  chat_id: string;
  text: string;
  /** Each path names a copy of the file as it was when sent, and ends with the file's own path. */
  media: Media[];
  /** Whose workspace holds the media. */
  agent_id: string;
  user_id: string;
  attempt: number;
  /** The trace that caused the message, when tracing is on. */
  traceparent?: string;
}
export const leasedDeliveryShape: Shape<LeasedDelivery> = {
  name: 'LeasedDelivery',
  fields: [
    ['delivery_id', 'string'],
    ['lease', 'string'],
    ['lease_ms', 'uint'],
    ['channel', 'string'],
    ['chat_id', 'string'],
    ['text', 'string'],
    ['media', () => mediaShape, 'list'],
    ['agent_id', 'string'],
    ['user_id', 'string'],
    ['attempt', 'uint'],
    ['traceparent', 'string', 'optional'],
  ],
};

export interface DeliveryOffer {
  delivery?: LeasedDelivery;
}
export const deliveryOfferShape: Shape<DeliveryOffer> = {
  name: 'DeliveryOffer',
  fields: [
    ['delivery', () => leasedDeliveryShape, 'optional'],
  ],
};

export interface AckDeliveryRequest {
  delivery_id: string;
  lease: string;
  /** Why it was not sent. It is then offered again later. */
  error: string;
  retry_after_ms?: number;
  /** With error: trying again would not help. */
  permanent: boolean;
}
export const ackDeliveryRequestShape: Shape<AckDeliveryRequest> = {
  name: 'AckDeliveryRequest',
  fields: [
    ['delivery_id', 'string'],
    ['lease', 'string'],
    ['error', 'string'],
    ['retry_after_ms', 'uint', 'optional'],
    ['permanent', 'bool'],
  ],
};

export interface AckedDelivery {
  /** delivered, failed, or queued when it will be offered again. */
  state: string;
}
export const ackedDeliveryShape: Shape<AckedDelivery> = {
  name: 'AckedDelivery',
  fields: [
    ['state', 'string'],
  ],
};

export interface SessionMessage {
  /** system, user, assistant or tool. */
  role: string;
  /** Text, or a list of parts whose text is kept. */
  content: unknown;
}
export const sessionMessageShape: Shape<SessionMessage> = {
  name: 'SessionMessage',
  fields: [
    ['role', 'string'],
    ['content', 'json'],
  ],
};

export interface SessionUsage {
  input_tokens: number;
  output_tokens: number;
  compactions: number;
}
export const sessionUsageShape: Shape<SessionUsage> = {
  name: 'SessionUsage',
  fields: [
    ['input_tokens', 'uint'],
    ['output_tokens', 'uint'],
    ['compactions', 'uint'],
  ],
};

export interface AppendSessionRequest {
  context: CallContext;
  messages: SessionMessage[];
  /** Added to the session's totals. */
  usage: SessionUsage;
  /** A summary of the episode, for memory_search and memory_expand. */
  summary: string;
  label: string;
  model: string;
  /** Unique in the session. Sending it again adds nothing. */
  append_id: string;
}
export const appendSessionRequestShape: Shape<AppendSessionRequest> = {
  name: 'AppendSessionRequest',
  fields: [
    ['context', () => callContextShape],
    ['messages', () => sessionMessageShape, 'list'],
    ['usage', () => sessionUsageShape],
    ['summary', 'string'],
    ['label', 'string'],
    ['model', 'string'],
    ['append_id', 'string'],
  ],
};

export interface AppendedSession {
  message_count: number;
  /** Set when a summary was stored. */
  episodic_id: string;
}
export const appendedSessionShape: Shape<AppendedSession> = {
  name: 'AppendedSession',
  fields: [
    ['message_count', 'uint'],
    ['episodic_id', 'string'],
  ],
};

export const Runs = {
  /** Takes the oldest run that is ready, waiting for one up to wait_ms. */
  claim: operation({
    subject: 'toolplane.v1.runs.claim',
    summary: "Takes the oldest run that is ready, waiting for one up to wait_ms.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: claimRunRequestShape,
    reply: runOfferShape,
    routes: [
      {"id":"runs_claim","summary":"Takes the oldest run that is ready, waiting for one up to wait_ms.","method":"POST","path":"/v1/runs/claim","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
  /** Records a turn that the loop starts itself. It is a conflict while the session has another. */
  begin: operation({
    subject: 'toolplane.v1.runs.begin',
    summary: "Records a turn that the loop starts itself. It is a conflict while the session has another.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: beginRunRequestShape,
    reply: runOfferShape,
    routes: [
      {"id":"runs_begin","summary":"Records a turn that the loop starts itself. It is a conflict while the session has another.","method":"POST","path":"/v1/runs/begin","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
  /** Extends a lease, and says whether the run was cancelled. A lease that was lost is a conflict. */
  renew: operation({
    subject: 'toolplane.v1.runs.renew',
    summary: "Extends a lease, and says whether the run was cancelled. A lease that was lost is a conflict.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: renewRunRequestShape,
    reply: runRenewalShape,
    routes: [
      {"id":"runs_renew","summary":"Extends a lease, and says whether the run was cancelled. A lease that was lost is a conflict.","method":"POST","path":"/v1/runs/renew","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
  /** Ends a run with its result or its error. Sending it again changes nothing. */
  finish: operation({
    subject: 'toolplane.v1.runs.finish',
    summary: "Ends a run with its result or its error. Sending it again changes nothing.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: finishRunRequestShape,
    reply: finishedRunShape,
    routes: [
      {"id":"runs_finish","summary":"Ends a run with its result or its error. Sending it again changes nothing.","method":"POST","path":"/v1/runs/finish","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
  /** Ends a run, or all the runs of a session, with their children. */
  cancel: operation({
    subject: 'toolplane.v1.runs.cancel',
    summary: "Ends a run, or all the runs of a session, with their children.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: cancelRunsRequestShape,
    reply: cancelledRunsShape,
    routes: [
      {"id":"runs_cancel","summary":"Ends a run, or all the runs of a session, with their children.","method":"POST","path":"/v1/runs/cancel","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
};

export const Deliveries = {
  /** Takes the oldest message that is waiting for a chat, waiting for one up to wait_ms. */
  claim: operation({
    subject: 'toolplane.v1.deliveries.claim',
    summary: "Takes the oldest message that is waiting for a chat, waiting for one up to wait_ms.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: claimDeliveryRequestShape,
    reply: deliveryOfferShape,
    routes: [
      {"id":"deliveries_claim","summary":"Takes the oldest message that is waiting for a chat, waiting for one up to wait_ms.","method":"POST","path":"/v1/deliveries/claim","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
  /** Says that a delivery was sent, or why it was not. A lease that was lost is a conflict. */
  ack: operation({
    subject: 'toolplane.v1.deliveries.ack',
    summary: "Says that a delivery was sent, or why it was not. A lease that was lost is a conflict.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: ackDeliveryRequestShape,
    reply: ackedDeliveryShape,
    routes: [
      {"id":"deliveries_ack","summary":"Says that a delivery was sent, or why it was not. A lease that was lost is a conflict.","method":"POST","path":"/v1/deliveries/ack","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
};

export const Sessions = {
  /** Adds to a session's transcript, for the session and memory tools. */
  append: operation({
    subject: 'toolplane.v1.sessions.append',
    summary: "Adds to a session's transcript, for the session and memory tools.",
    owner: "tool-gateway",
    reach: 'public',
    nats: {},
    request: appendSessionRequestShape,
    reply: appendedSessionShape,
    routes: [
      {"id":"sessions_append","summary":"Adds to a session's transcript, for the session and memory tools.","method":"POST","path":"/v1/sessions/append","keys":["agent","admin","master"],"inputs":[]},
    ],
  }),
};
