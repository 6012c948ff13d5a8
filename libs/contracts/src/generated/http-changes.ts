// Generated from proto/toolplane/http/v1/changes.proto.
import { operation, type Shape } from '#wire';
import { type CallInput, callInputShape } from './http-journal.ts';

export interface CallDiff {
  /** A unified diff. */
  diff: string;
  /** Files were left out, to keep to its size. */
  truncated: boolean;
}
export const callDiffShape: Shape<CallDiff> = {
  name: 'CallDiff',
  fields: [
    ['diff', 'string'],
    ['truncated', 'bool'],
  ],
};

export const Changes = {
  /** Shows what a call changed in its workspace's files, scrubbed, while its checkpoint lasts. */
  diff: operation({
    subject: 'toolplane.http.v1.changes.diff',
    summary: "Shows what a call changed in its workspace's files, scrubbed, while its checkpoint lasts.",
    owner: "tool-gateway",
    reach: 'http',
    nats: {},
    request: callInputShape,
    reply: callDiffShape,
    routes: [
      {"id":"Calls_diff","summary":"Shows what a call changed in its workspace's files, scrubbed, while its checkpoint lasts.","method":"GET","path":"/v1/admin/tenants/{tenant}/calls/{id}/diff","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"id","type":"string"}],"no_store":true},
    ],
  }),
};
