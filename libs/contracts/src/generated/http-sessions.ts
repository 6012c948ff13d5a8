// Generated from proto/toolplane/http/v1/sessions.proto.
import { operation, type Shape } from '#wire';
import { type CallSummary, callSummaryShape } from '#wire';
import { type FileChanges, fileChangesShape } from '#wire';

export interface RecentSessionsInput {
  tenant: string;
  agent_id?: string;
  /** A part of the session's key, or of its user's id. */
  search: string;
  page_token?: string;
}
export const recentSessionsInputShape: Shape<RecentSessionsInput> = {
  name: 'RecentSessionsInput',
  fields: [
    ['tenant', 'string'],
    ['agent_id', 'string', 'optional'],
    ['search', 'string'],
    ['page_token', 'string', 'optional'],
  ],
};

/** An agent's calls under one session_key. Calls without one make a session for each user. */
export interface RecentSession {
  session_key: string;
  /** Of its last call. */
  user_id: string;
  last_call: CallSummary;
}
export const recentSessionShape: Shape<RecentSession> = {
  name: 'RecentSession',
  fields: [
    ['session_key', 'string'],
    ['user_id', 'string'],
    ['last_call', () => callSummaryShape],
  ],
};

export interface RecentSessionPage {
  items: RecentSession[];
  next_page_token: string;
}
export const recentSessionPageShape: Shape<RecentSessionPage> = {
  name: 'RecentSessionPage',
  fields: [
    ['items', () => recentSessionShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface TimelineInput {
  tenant: string;
  agent_id: string;
  session_key: string;
  /** Counts only if there is no session_key. */
  user_id: string;
  /** Calls that began before then. */
  until?: string;
  page_token?: string;
}
export const timelineInputShape: Shape<TimelineInput> = {
  name: 'TimelineInput',
  fields: [
    ['tenant', 'string'],
    ['agent_id', 'string'],
    ['session_key', 'string'],
    ['user_id', 'string'],
    ['until', 'string', 'optional'],
    ['page_token', 'string', 'optional'],
  ],
};

export interface TimelineEntry {
  call: CallSummary;
  user_id: string;
  /** The start of the argument that says most about the call, such as its command or path. */
  gist: string;
  /** The start of its error's message. */
  problem: string;
  /** Missing for a call that had no checkpoint. */
  changes?: FileChanges;
}
export const timelineEntryShape: Shape<TimelineEntry> = {
  name: 'TimelineEntry',
  fields: [
    ['call', () => callSummaryShape],
    ['user_id', 'string'],
    ['gist', 'string'],
    ['problem', 'string'],
    ['changes', () => fileChangesShape, 'optional'],
  ],
};

export interface TimelinePage {
  items: TimelineEntry[];
  next_page_token: string;
}
export const timelinePageShape: Shape<TimelinePage> = {
  name: 'TimelinePage',
  fields: [
    ['items', () => timelineEntryShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export const Timelines = {
  /** Lists the sessions that made calls, the latest first. A later page may name one again. */
  list: operation({
    subject: 'toolplane.http.v1.timelines.list',
    summary: "Lists the sessions that made calls, the latest first. A later page may name one again.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: recentSessionsInputShape,
    reply: recentSessionPageShape,
    routes: [
      {"id":"Timelines_list","summary":"Lists the sessions that made calls, the latest first. A later page may name one again.","method":"GET","path":"/v1/admin/tenants/{tenant}/sessions","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string"},{"name":"search","in":"query","field":"search","type":"string","description":"A part of the session's key, or of its user's id."},{"name":"page_token","in":"query","field":"page_token","type":"string"}]},
    ],
  }),
  /** Lists one session's calls, newest first, with the files that each changed. */
  show: operation({
    subject: 'toolplane.http.v1.timelines.show',
    summary: "Lists one session's calls, newest first, with the files that each changed.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: timelineInputShape,
    reply: timelinePageShape,
    routes: [
      {"id":"Timelines_show","summary":"Lists one session's calls, newest first, with the files that each changed.","method":"GET","path":"/v1/admin/tenants/{tenant}/sessions/calls","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string","required":true},{"name":"session_key","in":"query","field":"session_key","type":"string"},{"name":"user_id","in":"query","field":"user_id","type":"string","description":"Counts only if there is no session_key."},{"name":"until","in":"query","field":"until","type":"string","description":"Calls that began before then.","time":true},{"name":"page_token","in":"query","field":"page_token","type":"string"}]},
    ],
  }),
};
