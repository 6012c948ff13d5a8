// Generated from proto/toolplane/internal/v1/supervisor.proto.
import { operation, type Shape } from '#wire';
import { type CallContext, callContextShape } from '#wire';
import { type Media, mediaShape } from '#wire';
import { type CallError, callErrorShape } from '#wire';
import { type LeasedDelivery, leasedDeliveryShape } from '#wire';
import { type ClaimRunRequest, claimRunRequestShape } from '#wire';
import { type BeginRunRequest, beginRunRequestShape } from '#wire';
import { type RenewRunRequest, renewRunRequestShape } from '#wire';
import { type FinishRunRequest, finishRunRequestShape } from '#wire';
import { type CancelRunsRequest, cancelRunsRequestShape } from '#wire';
import { type ClaimDeliveryRequest, claimDeliveryRequestShape } from '#wire';
import { type AckDeliveryRequest, ackDeliveryRequestShape } from '#wire';
import { type AppendSessionRequest, appendSessionRequestShape } from '#wire';
import { type CancelledRuns, cancelledRunsShape } from '#wire';
import { type Done, doneShape } from './internal-policy.ts';
import { type CopyIds, copyIdsShape } from './internal-board.ts';
import { type RunOffer, runOfferShape } from '#wire';
import { type RunRenewal, runRenewalShape } from '#wire';
import { type FinishedRun, finishedRunShape } from '#wire';
import { type DeliveryOffer, deliveryOfferShape } from '#wire';
import { type AckedDelivery, ackedDeliveryShape } from '#wire';
import { type AppendedSession, appendedSessionShape } from '#wire';

export interface StartRunRequest {
  tenant: string;
  key: string;
  /** team, or result for news that reaches an agent on its own session. */
  kind: string;
  /** Without a session_key, the run gets a session of its own. */
  context: CallContext;
  message: string;
  label: string;
  /** Comes back in the run's events, which are published: no one's text belongs here. */
  reference: string;
  /** How often it is offered again after a lost lease. */
  max_retries: number;
  /** From now until it fails for taking too long. 0 is no limit. */
  timeout_ms: number;
  /** An ended run whose files are copied to this run's workspace and named in its message. */
  files_from_run_id: string;
  /** The run in which `context` was seen. This one gets no more rights than that one had. */
  continues_run_id: string;
  /** The team that the agent must still be in when the run begins. */
  team: string;
}
export const startRunRequestShape: Shape<StartRunRequest> = {
  name: 'StartRunRequest',
  fields: [
    ['tenant', 'string'],
    ['key', 'string'],
    ['kind', 'string'],
    ['context', () => callContextShape],
    ['message', 'string'],
    ['label', 'string'],
    ['reference', 'string'],
    ['max_retries', 'uint'],
    ['timeout_ms', 'uint'],
    ['files_from_run_id', 'string'],
    ['continues_run_id', 'string'],
    ['team', 'string'],
  ],
};

export interface RunReference {
  tenant: string;
  run_id: string;
  /** The name of the administrator who asks, if one does. */
  actor: string;
}
export const runReferenceShape: Shape<RunReference> = {
  name: 'RunReference',
  fields: [
    ['tenant', 'string'],
    ['run_id', 'string'],
    ['actor', 'string'],
  ],
};

export interface RunRecord {
  run_id: string;
  kind: string;
  /** queued, running, completed, failed or cancelled. */
  state: string;
  /** Why it ended, as in the event run.ended. */
  cause: string;
  agent_id: string;
  user_id: string;
  session_key: string;
  label: string;
  reference: string;
  parent_run_id: string;
  depth: number;
  attempt: number;
  message: string;
  result: string;
  error: string;
  media: Media[];
  queued_at: string;
  ended_at: string;
  archived: boolean;
  /** The name of the administrator who cancelled it, if one did. */
  cancelled_by?: string;
}
export const runRecordShape: Shape<RunRecord> = {
  name: 'RunRecord',
  fields: [
    ['run_id', 'string'],
    ['kind', 'string'],
    ['state', 'string'],
    ['cause', 'string'],
    ['agent_id', 'string'],
    ['user_id', 'string'],
    ['session_key', 'string'],
    ['label', 'string'],
    ['reference', 'string'],
    ['parent_run_id', 'string'],
    ['depth', 'uint'],
    ['attempt', 'uint'],
    ['message', 'string'],
    ['result', 'string'],
    ['error', 'string'],
    ['media', () => mediaShape, 'list'],
    ['queued_at', 'string'],
    ['ended_at', 'string'],
    ['archived', 'bool'],
    ['cancelled_by', 'string', 'optional'],
  ],
};

export interface ListRunsRequest {
  tenant: string;
  agent_id: string;
  /** queued, running, completed, failed or cancelled. */
  state: string;
  kind: string;
  /** Runs in this session, and those started from it. */
  session_key: string;
  limit: number;
  page_token: string;
}
export const listRunsRequestShape: Shape<ListRunsRequest> = {
  name: 'ListRunsRequest',
  fields: [
    ['tenant', 'string'],
    ['agent_id', 'string'],
    ['state', 'string'],
    ['kind', 'string'],
    ['session_key', 'string'],
    ['limit', 'uint'],
    ['page_token', 'string'],
  ],
};

export interface RunRecords {
  /** Their texts are cut short. */
  items: RunRecord[];
  next_page_token: string;
}
export const runRecordsShape: Shape<RunRecords> = {
  name: 'RunRecords',
  fields: [
    ['items', () => runRecordShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface ResolveRunRequest {
  tenant: string;
  run_id: string;
  session_key: string;
}
export const resolveRunRequestShape: Shape<ResolveRunRequest> = {
  name: 'ResolveRunRequest',
  fields: [
    ['tenant', 'string'],
    ['run_id', 'string'],
    ['session_key', 'string'],
  ],
};

export interface RunIdentity {
  context: CallContext;
  /** 0 for a run that is no subagent. */
  depth: number;
  origins: CallContext[];
  /** Why the run may make no more calls, if so. */
  refusal?: CallError;
  /** How often the run has been claimed. */
  attempt: number;
}
export const runIdentityShape: Shape<RunIdentity> = {
  name: 'RunIdentity',
  fields: [
    ['context', () => callContextShape],
    ['depth', 'uint'],
    ['origins', () => callContextShape, 'list'],
    ['refusal', () => callErrorShape, 'optional'],
    ['attempt', 'uint'],
  ],
};

export interface MediaOffer {
  tenant: string;
  record_id: string;
  context: CallContext;
  media: Media[];
  deliver: boolean;
}
export const mediaOfferShape: Shape<MediaOffer> = {
  name: 'MediaOffer',
  fields: [
    ['tenant', 'string'],
    ['record_id', 'string'],
    ['context', () => callContextShape],
    ['media', () => mediaShape, 'list'],
    ['deliver', 'bool'],
  ],
};

export interface TaskAttachment {
  tenant: string;
  context: CallContext;
  path: string;
}
export const taskAttachmentShape: Shape<TaskAttachment> = {
  name: 'TaskAttachment',
  fields: [
    ['tenant', 'string'],
    ['context', () => callContextShape],
    ['path', 'string'],
  ],
};

export interface NamedCopies {
  items: NamedCopy[];
}
export const namedCopiesShape: Shape<NamedCopies> = {
  name: 'NamedCopies',
  fields: [
    ['items', () => namedCopyShape, 'list'],
  ],
};

export interface NamedCopy {
  id: string;
  /** One of the records that name it has not ended. */
  is_open: boolean;
  /** The time of the latest of them. */
  at_ms: number;
}
export const namedCopyShape: Shape<NamedCopy> = {
  name: 'NamedCopy',
  fields: [
    ['id', 'string'],
    ['is_open', 'bool'],
    ['at_ms', 'number'],
  ],
};

export interface AdapterClaim {
  channel: string;
  wait_ms: number;
  lease_ms?: number;
}
export const adapterClaimShape: Shape<AdapterClaim> = {
  name: 'AdapterClaim',
  fields: [
    ['channel', 'string'],
    ['wait_ms', 'uint'],
    ['lease_ms', 'uint', 'optional'],
  ],
};

export interface AdapterOffer {
  tenant: string;
  delivery?: LeasedDelivery;
}
export const adapterOfferShape: Shape<AdapterOffer> = {
  name: 'AdapterOffer',
  fields: [
    ['tenant', 'string'],
    ['delivery', () => leasedDeliveryShape, 'optional'],
  ],
};

export interface EraseRunsRequest {
  tenant: string;
  user_id: string;
}
export const eraseRunsRequestShape: Shape<EraseRunsRequest> = {
  name: 'EraseRunsRequest',
  fields: [
    ['tenant', 'string'],
    ['user_id', 'string'],
  ],
};

export interface ErasedRuns {
  /** Of runs, deliveries and schedules. */
  payloads: number;
  messages: number;
  sessions: number;
}
export const erasedRunsShape: Shape<ErasedRuns> = {
  name: 'ErasedRuns',
  fields: [
    ['payloads', 'uint'],
    ['messages', 'uint'],
    ['sessions', 'uint'],
  ],
};

export interface SupervisorChange {
  tenant: string;
  /** The run that was queued, taken back or ended. Empty when a delivery was queued. */
  run_id: string;
}
export const supervisorChangeShape: Shape<SupervisorChange> = {
  name: 'SupervisorChange',
  fields: [
    ['tenant', 'string'],
    ['run_id', 'string'],
  ],
};

export interface KeyScope {
  tenant: string;
  /** Empty: all of the tenant's agents. */
  agent_ids: string[];
  /** The digest of the one user whose runs and deliveries it sees. Missing: everyone's. */
  person?: string;
}
export const keyScopeShape: Shape<KeyScope> = {
  name: 'KeyScope',
  fields: [
    ['tenant', 'string'],
    ['agent_ids', 'string', 'list'],
    ['person', 'string', 'optional'],
  ],
};

export interface ScopedRunClaim {
  scope: KeyScope;
  request: ClaimRunRequest;
  /** How long ago the gateway got the claim, which it passes on in slices. */
  waited_ms: number;
}
export const scopedRunClaimShape: Shape<ScopedRunClaim> = {
  name: 'ScopedRunClaim',
  fields: [
    ['scope', () => keyScopeShape],
    ['request', () => claimRunRequestShape],
    ['waited_ms', 'uint'],
  ],
};

export interface ScopedRunBegin {
  scope: KeyScope;
  request: BeginRunRequest;
}
export const scopedRunBeginShape: Shape<ScopedRunBegin> = {
  name: 'ScopedRunBegin',
  fields: [
    ['scope', () => keyScopeShape],
    ['request', () => beginRunRequestShape],
  ],
};

export interface ScopedRunRenewal {
  scope: KeyScope;
  request: RenewRunRequest;
}
export const scopedRunRenewalShape: Shape<ScopedRunRenewal> = {
  name: 'ScopedRunRenewal',
  fields: [
    ['scope', () => keyScopeShape],
    ['request', () => renewRunRequestShape],
  ],
};

export interface ScopedRunFinish {
  scope: KeyScope;
  request: FinishRunRequest;
}
export const scopedRunFinishShape: Shape<ScopedRunFinish> = {
  name: 'ScopedRunFinish',
  fields: [
    ['scope', () => keyScopeShape],
    ['request', () => finishRunRequestShape],
  ],
};

export interface ScopedRunCancel {
  scope: KeyScope;
  request: CancelRunsRequest;
}
export const scopedRunCancelShape: Shape<ScopedRunCancel> = {
  name: 'ScopedRunCancel',
  fields: [
    ['scope', () => keyScopeShape],
    ['request', () => cancelRunsRequestShape],
  ],
};

export interface ScopedDeliveryClaim {
  scope: KeyScope;
  request: ClaimDeliveryRequest;
}
export const scopedDeliveryClaimShape: Shape<ScopedDeliveryClaim> = {
  name: 'ScopedDeliveryClaim',
  fields: [
    ['scope', () => keyScopeShape],
    ['request', () => claimDeliveryRequestShape],
  ],
};

export interface ScopedDeliveryAck {
  scope: KeyScope;
  request: AckDeliveryRequest;
}
export const scopedDeliveryAckShape: Shape<ScopedDeliveryAck> = {
  name: 'ScopedDeliveryAck',
  fields: [
    ['scope', () => keyScopeShape],
    ['request', () => ackDeliveryRequestShape],
  ],
};

export interface ScopedSessionAppend {
  scope: KeyScope;
  request: AppendSessionRequest;
}
export const scopedSessionAppendShape: Shape<ScopedSessionAppend> = {
  name: 'ScopedSessionAppend',
  fields: [
    ['scope', () => keyScopeShape],
    ['request', () => appendSessionRequestShape],
  ],
};

export const Supervisor = {
  /** Queues a run. A key that the tenant has used before gives that run and changes nothing. */
  startRun: operation({
    subject: 'toolplane.internal.v1.supervisor.start_run',
    summary: "Queues a run. A key that the tenant has used before gives that run and changes nothing.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {"callers":["team-board"]},
    request: startRunRequestShape,
    reply: runRecordShape,
    routes: [],
  }),
  /** A run, with its result once it has ended. */
  getRun: operation({
    subject: 'toolplane.internal.v1.supervisor.get_run',
    summary: "A run, with its result once it has ended.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {"callers":["team-board"]},
    request: runReferenceShape,
    reply: runRecordShape,
    routes: [
      {"id":"Runs_get","summary":"A run, with its result once it has ended.","method":"GET","path":"/v1/admin/tenants/{tenant}/runs/{id}","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"run_id","type":"string"}],"scrub":["label","message","result","error"]},
    ],
  }),
  /** Ends a run and its children. One that has ended stays as it is. */
  stopRun: operation({
    subject: 'toolplane.internal.v1.supervisor.stop_run',
    summary: "Ends a run and its children. One that has ended stays as it is.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {"callers":["team-board"]},
    request: runReferenceShape,
    reply: cancelledRunsShape,
    routes: [
      {"id":"Runs_cancel","summary":"Ends a run and its children. One that has ended stays as it is.","method":"POST","path":"/v1/admin/tenants/{tenant}/runs/{id}/cancel","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"run_id","type":"string"}]},
    ],
  }),
  /** A page of runs, newest first. */
  listRuns: operation({
    subject: 'toolplane.internal.v1.supervisor.list_runs',
    summary: "A page of runs, newest first.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: listRunsRequestShape,
    reply: runRecordsShape,
    routes: [
      {"id":"Runs_list","summary":"A page of runs, newest first.","method":"GET","path":"/v1/admin/tenants/{tenant}/runs","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string"},{"name":"state","in":"query","field":"state","type":"string","description":"queued, running, completed, failed or cancelled."},{"name":"kind","in":"query","field":"kind","type":"string"},{"name":"session_key","in":"query","field":"session_key","type":"string","description":"Runs in this session, and those started from it."},{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"limit","type":"uint"}],"scrub":["label","message","result","error"]},
    ],
  }),
  /** Who a call with this run_id or reserved session key is made by. */
  resolveRun: operation({
    subject: 'toolplane.internal.v1.supervisor.resolve_run',
    summary: "Who a call with this run_id or reserved session key is made by.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: resolveRunRequestShape,
    reply: runIdentityShape,
    routes: [],
  }),
  /** Takes the media of a tool's output: for the chat, and for the parent of the caller's run. */
  offerMedia: operation({
    subject: 'toolplane.internal.v1.supervisor.offer_media',
    summary: "Takes the media of a tool's output: for the chat, and for the parent of the caller's run.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: mediaOfferShape,
    reply: doneShape,
    routes: [],
  }),
  /** Copies a file that is attached to a task to where the team can read it, and nobody change it. */
  keepAttachment: operation({
    subject: 'toolplane.internal.v1.supervisor.keep_attachment',
    summary: "Copies a file that is attached to a task to where the team can read it, and nobody change it.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {"callers":["team-board"]},
    request: taskAttachmentShape,
    reply: mediaShape,
    routes: [],
  }),
  /** Those of the given copies of files that some run or delivery names. */
  findCopies: operation({
    subject: 'toolplane.internal.v1.supervisor.find_copies',
    summary: "Those of the given copies of files that some run or delivery names.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: copyIdsShape,
    reply: namedCopiesShape,
    routes: [],
  }),
  /** Takes a delivery for a built-in adapter, from any tenant that has set the channel's token. */
  claimForAdapter: operation({
    subject: 'toolplane.internal.v1.supervisor.claim_for_adapter',
    summary: "Takes a delivery for a built-in adapter, from any tenant that has set the channel's token.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {"callers":["media-workers"]},
    request: adapterClaimShape,
    reply: adapterOfferShape,
    routes: [],
  }),
  /** Ends a user's runs and deliveries, and erases their text and transcripts. */
  eraseUser: operation({
    subject: 'toolplane.internal.v1.supervisor.erase_user',
    summary: "Ends a user's runs and deliveries, and erases their text and transcripts.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: eraseRunsRequestShape,
    reply: erasedRunsShape,
    routes: [],
  }),
  /** A notice to supervisors and gateways, sent after a commit. */
  noteChange: operation({
    subject: 'toolplane.internal.v1.supervisor.note_change',
    summary: "A notice to supervisors and gateways, sent after a commit.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {"callers":["subagent-supervisor"],"listeners":["tool-gateway"]},
    request: supervisorChangeShape,
    reply: doneShape,
    routes: [],
  }),
  /** A notice that every gateway repeats. While none is heard, no agent loop can renew a lease. */
  noteGateway: operation({
    subject: 'toolplane.internal.v1.supervisor.note_gateway',
    summary: "A notice that every gateway repeats. While none is heard, no agent loop can renew a lease.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: doneShape,
    reply: doneShape,
    routes: [],
  }),
};

export const Loop = {
  /** Both claims take only what is ready at once. Their wait ends, empty, when something becomes so. */
  claimRun: operation({
    subject: 'toolplane.internal.v1.loop.claim_run',
    summary: "Both claims take only what is ready at once. Their wait ends, empty, when something becomes so.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: scopedRunClaimShape,
    reply: runOfferShape,
    routes: [],
  }),
  beginRun: operation({
    subject: 'toolplane.internal.v1.loop.begin_run',
    summary: "",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: scopedRunBeginShape,
    reply: runOfferShape,
    routes: [],
  }),
  renewRun: operation({
    subject: 'toolplane.internal.v1.loop.renew_run',
    summary: "",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: scopedRunRenewalShape,
    reply: runRenewalShape,
    routes: [],
  }),
  finishRun: operation({
    subject: 'toolplane.internal.v1.loop.finish_run',
    summary: "",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: scopedRunFinishShape,
    reply: finishedRunShape,
    routes: [],
  }),
  cancelRuns: operation({
    subject: 'toolplane.internal.v1.loop.cancel_runs',
    summary: "",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: scopedRunCancelShape,
    reply: cancelledRunsShape,
    routes: [],
  }),
  claimDelivery: operation({
    subject: 'toolplane.internal.v1.loop.claim_delivery',
    summary: "",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: scopedDeliveryClaimShape,
    reply: deliveryOfferShape,
    routes: [],
  }),
  /** Built-in adapters use this too, with no agents in the scope. */
  ackDelivery: operation({
    subject: 'toolplane.internal.v1.loop.ack_delivery',
    summary: "Built-in adapters use this too, with no agents in the scope.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {"callers":["media-workers"]},
    request: scopedDeliveryAckShape,
    reply: ackedDeliveryShape,
    routes: [],
  }),
  /** Undo a claim whose answer reached nobody. It does not count as an attempt. */
  returnRun: operation({
    subject: 'toolplane.internal.v1.loop.return_run',
    summary: "Undo a claim whose answer reached nobody. It does not count as an attempt.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: scopedRunRenewalShape,
    reply: doneShape,
    routes: [],
  }),
  returnDelivery: operation({
    subject: 'toolplane.internal.v1.loop.return_delivery',
    summary: "",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: scopedDeliveryAckShape,
    reply: doneShape,
    routes: [],
  }),
  appendSession: operation({
    subject: 'toolplane.internal.v1.loop.append_session',
    summary: "",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: scopedSessionAppendShape,
    reply: appendedSessionShape,
    routes: [],
  }),
};
