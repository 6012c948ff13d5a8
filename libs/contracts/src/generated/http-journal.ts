// Generated from proto/toolplane/http/v1/journal.proto.
import { operation, type Shape } from '#wire';
import { type Actor, actorShape } from './internal-admin.ts';
import { type CallSummaryPage, callSummaryPageShape } from '#wire';
import { type CallDetail, callDetailShape } from '#wire';
import { type CancelledCalls, cancelledCallsShape } from '#wire';
import { type PageInput, pageInputShape } from './http-configuration.ts';
import { type CallDetailPage, callDetailPageShape } from '#wire';
import { type CallResult, callResultShape } from '#wire';
import { type AuditPage, auditPageShape } from '#wire';
import { type TenantInput, tenantInputShape } from './http-configuration.ts';
import { type AuditHead, auditHeadShape } from '#wire';
import { type Erasure, erasureShape } from '#wire';
import { type ErasurePage, erasurePageShape } from '#wire';

export interface CallsInput {
  tenant: string;
  agent_id?: string;
  tool?: string;
  state?: string;
  /** `error` is any outcome but `ok`. It is either `refused` or `failed`. */
  outcome?: string;
  /** Calls that began then or later. */
  since?: string;
  /** Calls that began before then. */
  until?: string;
  page_token?: string;
  page_size?: number;
}
export const callsInputShape: Shape<CallsInput> = {
  name: 'CallsInput',
  fields: [
    ['tenant', 'string'],
    ['agent_id', 'string', 'optional'],
    ['tool', 'string', 'optional'],
    ['state', 'string', 'optional'],
    ['outcome', 'string', 'optional'],
    ['since', 'string', 'optional'],
    ['until', 'string', 'optional'],
    ['page_token', 'string', 'optional'],
    ['page_size', 'uint', 'optional'],
  ],
};

export interface CallInput {
  tenant: string;
  id: string;
}
export const callInputShape: Shape<CallInput> = {
  name: 'CallInput',
  fields: [
    ['tenant', 'string'],
    ['id', 'string'],
  ],
};

export interface CancelCallsInput {
  tenant: string;
  /** One call. */
  call_id: string;
  /** Or every open call of this agent. */
  agent_id: string;
}
export const cancelCallsInputShape: Shape<CancelCallsInput> = {
  name: 'CancelCallsInput',
  fields: [
    ['tenant', 'string'],
    ['call_id', 'string'],
    ['agent_id', 'string'],
  ],
};

export interface RulingInput {
  tenant: string;
  call_id: string;
  /** Why it is rejected. The model is told. */
  reason?: string;
  /** How long to wait for an approved call. */
  wait_ms?: number;
}
export const rulingInputShape: Shape<RulingInput> = {
  name: 'RulingInput',
  fields: [
    ['tenant', 'string'],
    ['call_id', 'string'],
    ['reason', 'string', 'optional'],
    ['wait_ms', 'uint', 'optional'],
  ],
};

export interface VerifyInput {
  tenant: string;
  /** A head from earlier, which the chain must still hold. */
  head?: string;
  page_token?: string;
}
export const verifyInputShape: Shape<VerifyInput> = {
  name: 'VerifyInput',
  fields: [
    ['tenant', 'string'],
    ['head', 'string', 'optional'],
    ['page_token', 'string', 'optional'],
  ],
};

export interface AuditExportInput {
  tenant: string;
  format: string;
  /** Calls made at or after this time, in ISO form. */
  since?: string;
  /** Calls made before this time, in ISO form. */
  until?: string;
}
export const auditExportInputShape: Shape<AuditExportInput> = {
  name: 'AuditExportInput',
  fields: [
    ['tenant', 'string'],
    ['format', 'string'],
    ['since', 'string', 'optional'],
    ['until', 'string', 'optional'],
  ],
};

/** Stands for a reply that is not JSON. */
export interface Streamed {
}
export const streamedShape: Shape<Streamed> = {
  name: 'Streamed',
  fields: [
  ],
};

export interface ErasureInput {
  actor: Actor;
  tenant: string;
  /** As in the context of calls. It is in the body, because proxies log URLs. */
  user_id: string;
}
export const erasureInputShape: Shape<ErasureInput> = {
  name: 'ErasureInput',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['user_id', 'string'],
  ],
};

export const Records = {
  /** Lists calls and refusals, newest first. */
  list: operation({
    subject: 'toolplane.http.v1.records.list',
    summary: "Lists calls and refusals, newest first.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: callsInputShape,
    reply: callSummaryPageShape,
    routes: [
      {"id":"Calls_list","summary":"Lists calls and refusals, newest first.","method":"GET","path":"/v1/admin/tenants/{tenant}/calls","keys":["admin","agent","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string"},{"name":"tool","in":"query","field":"tool","type":"string"},{"name":"state","in":"query","field":"state","type":"string","choices":["running","awaiting_approval","awaiting_input","finished"]},{"name":"outcome","in":"query","field":"outcome","type":"string","description":"`error` is any outcome but `ok`. It is either `refused` or `failed`.","choices":["ok","error","failed","refused"],"or_error_code":true},{"name":"since","in":"query","field":"since","type":"string","description":"Calls that began then or later.","pattern":"^\\d{4}-\\d\\d-\\d\\d(T\\d\\d:\\d\\d[\\d:.]*(Z|[+-]\\d\\d:?\\d\\d)?)?$","expected":"a date or a time, such as 2026-01-05T09:00:00Z","time":true},{"name":"until","in":"query","field":"until","type":"string","description":"Calls that began before then.","time":true},{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"page_size","type":"uint"}]},
    ],
  }),
  /** Shows one call, by its call id or its record id. */
  show: operation({
    subject: 'toolplane.http.v1.records.show',
    summary: "Shows one call, by its call id or its record id.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: callInputShape,
    reply: callDetailShape,
    routes: [
      {"id":"Calls_show","summary":"Shows one call, by its call id or its record id.","method":"GET","path":"/v1/admin/tenants/{tenant}/calls/{id}","keys":["admin","agent","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"id","type":"string"}]},
    ],
  }),
  /** Ends one call, or all of an agent's that are running or held. */
  cancel: operation({
    subject: 'toolplane.http.v1.records.cancel',
    summary: "Ends one call, or all of an agent's that are running or held.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: cancelCallsInputShape,
    reply: cancelledCallsShape,
    routes: [
      {"id":"Calls_cancel","summary":"Ends one call, or all of an agent's that are running or held.","method":"POST","path":"/v1/admin/tenants/{tenant}/calls/cancel","keys":["admin","agent","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"call_id","in":"body","field":"call_id","type":"string","description":"One call."},{"name":"agent_id","in":"body","field":"agent_id","type":"string","description":"Or every open call of this agent."}]},
    ],
  }),
};

export const HeldCalls = {
  /** Lists the calls that wait for a person, with their arguments. */
  list: operation({
    subject: 'toolplane.http.v1.held_calls.list',
    summary: "Lists the calls that wait for a person, with their arguments.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: pageInputShape,
    reply: callDetailPageShape,
    routes: [
      {"id":"Approvals_list","summary":"Lists the calls that wait for a person, with their arguments.","method":"GET","path":"/v1/admin/tenants/{tenant}/approvals","keys":["admin","approver","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"page_size","type":"uint"}]},
    ],
  }),
  /** Starts a held call, if policy still lets it run. */
  approve: operation({
    subject: 'toolplane.http.v1.held_calls.approve',
    summary: "Starts a held call, if policy still lets it run.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: rulingInputShape,
    reply: callResultShape,
    routes: [
      {"id":"Approvals_approve","summary":"Starts a held call, if policy still lets it run.","method":"POST","path":"/v1/admin/tenants/{tenant}/approvals/{call_id}/approve","keys":["admin","approver","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"call_id","in":"path","field":"call_id","type":"string"},{"name":"reason","in":"body","field":"reason","type":"string","description":"Why it is rejected. The model is told.","max":2000},{"name":"wait_ms","in":"body","field":"wait_ms","type":"uint","description":"How long to wait for an approved call.","max":60000}]},
    ],
  }),
  /** Ends a held call as denied. */
  reject: operation({
    subject: 'toolplane.http.v1.held_calls.reject',
    summary: "Ends a held call as denied.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: rulingInputShape,
    reply: callResultShape,
    routes: [
      {"id":"Approvals_reject","summary":"Ends a held call as denied.","method":"POST","path":"/v1/admin/tenants/{tenant}/approvals/{call_id}/reject","keys":["admin","approver","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"call_id","in":"path","field":"call_id","type":"string"},{"name":"reason","in":"body","field":"reason","type":"string","description":"Why it is rejected. The model is told.","max":2000},{"name":"wait_ms","in":"body","field":"wait_ms","type":"uint","description":"How long to wait for an approved call.","max":60000}]},
    ],
  }),
};

export const Audit = {
  /** Checks the journal against its chain of seals, page by page. */
  verify: operation({
    subject: 'toolplane.http.v1.audit.verify',
    summary: "Checks the journal against its chain of seals, page by page.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: verifyInputShape,
    reply: auditPageShape,
    routes: [
      {"id":"Audit_verify","summary":"Checks the journal against its chain of seals, page by page.","method":"GET","path":"/v1/admin/tenants/{tenant}/audit/verify","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"head","in":"query","field":"head","type":"string","description":"A head from earlier, which the chain must still hold."},{"name":"page_token","in":"query","field":"page_token","type":"string"}]},
    ],
  }),
  /** The newest seal, to keep elsewhere and verify against later. */
  head: operation({
    subject: 'toolplane.http.v1.audit.head',
    summary: "The newest seal, to keep elsewhere and verify against later.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: tenantInputShape,
    reply: auditHeadShape,
    routes: [
      {"id":"Audit_head","summary":"The newest seal, to keep elsewhere and verify against later.","method":"GET","path":"/v1/admin/tenants/{tenant}/audit/head","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"}]},
    ],
  }),
  /** Streams the journal's events as JSON Lines or CSV. */
  export: operation({
    subject: 'toolplane.http.v1.audit.export',
    summary: "Streams the journal's events as JSON Lines or CSV.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: auditExportInputShape,
    reply: streamedShape,
    routes: [
      {"id":"Audit_export","summary":"Streams the journal's events as JSON Lines or CSV.","method":"GET","path":"/v1/admin/tenants/{tenant}/audit/export","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"format","in":"query","field":"format","type":"string","choices":["jsonl","csv"],"default":"jsonl"},{"name":"since","in":"query","field":"since","type":"string","description":"Calls made at or after this time, in ISO form."},{"name":"until","in":"query","field":"until","type":"string","description":"Calls made before this time, in ISO form."}],"streams":["application/x-ndjson","text/csv"]},
    ],
  }),
};

export const Erasures = {
  /** Erases one person's data in every service. It may be repeated. */
  erase: operation({
    subject: 'toolplane.http.v1.erasures.erase',
    summary: "Erases one person's data in every service. It may be repeated.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: erasureInputShape,
    reply: erasureShape,
    routes: [
      {"id":"Erasure_erase","summary":"Erases one person's data in every service. It may be repeated.","method":"POST","path":"/v1/admin/tenants/{tenant}/erasures","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"user_id","in":"body","field":"user_id","type":"string","description":"As in the context of calls. It is in the body, because proxies log URLs.","required":true}]},
    ],
  }),
  /** Past erasures, newest first. They do not name the person. */
  list: operation({
    subject: 'toolplane.http.v1.erasures.list',
    summary: "Past erasures, newest first. They do not name the person.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: pageInputShape,
    reply: erasurePageShape,
    routes: [
      {"id":"Erasure_list","summary":"Past erasures, newest first. They do not name the person.","method":"GET","path":"/v1/admin/tenants/{tenant}/erasures","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"page_size","type":"uint"}]},
    ],
  }),
};
