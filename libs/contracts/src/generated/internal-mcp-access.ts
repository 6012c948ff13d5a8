// Generated from proto/toolplane/internal/v1/mcp_access.proto.
import { operation, type Shape } from '#wire';
import { type Actor, actorShape } from './internal-admin.ts';

export interface McpAccessAsk {
  actor: Actor;
  tenant: string;
  server: string;
  /** The grant is for the user when there is one, and otherwise for the agent. */
  user_id: string;
  agent_id: string;
  /** By the server's own names. Empty asks for every tool. */
  tool_allow: string[];
  reason: string;
}
export const mcpAccessAskShape: Shape<McpAccessAsk> = {
  name: 'McpAccessAsk',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['server', 'string'],
    ['user_id', 'string'],
    ['agent_id', 'string'],
    ['tool_allow', 'string', 'list'],
    ['reason', 'string'],
  ],
};

export interface McpAccessRequest {
  id: string;
  server: string;
  /** user or agent. */
  scope: string;
  user_id: string;
  agent_id: string;
  tool_allow: string[];
  reason: string;
  /** pending, approved or rejected. */
  status: string;
  requested_at: string;
  reviewed_by: string;
  reviewed_at: string;
  note: string;
}
export const mcpAccessRequestShape: Shape<McpAccessRequest> = {
  name: 'McpAccessRequest',
  fields: [
    ['id', 'string'],
    ['server', 'string'],
    ['scope', 'string'],
    ['user_id', 'string'],
    ['agent_id', 'string'],
    ['tool_allow', 'string', 'list'],
    ['reason', 'string'],
    ['status', 'string'],
    ['requested_at', 'string'],
    ['reviewed_by', 'string'],
    ['reviewed_at', 'string'],
    ['note', 'string'],
  ],
};

export interface McpAccessListRequest {
  actor: Actor;
  tenant: string;
  /** Empty means any. */
  status: string;
  page_token: string;
  page_size: number;
}
export const mcpAccessListRequestShape: Shape<McpAccessListRequest> = {
  name: 'McpAccessListRequest',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['status', 'string'],
    ['page_token', 'string'],
    ['page_size', 'uint'],
  ],
};

export interface McpAccessPage {
  items: McpAccessRequest[];
  next_page_token: string;
}
export const mcpAccessPageShape: Shape<McpAccessPage> = {
  name: 'McpAccessPage',
  fields: [
    ['items', () => mcpAccessRequestShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface McpAccessReference {
  actor: Actor;
  tenant: string;
  id: string;
}
export const mcpAccessReferenceShape: Shape<McpAccessReference> = {
  name: 'McpAccessReference',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['id', 'string'],
  ],
};

export interface McpAccessReview {
  actor: Actor;
  tenant: string;
  id: string;
  approve: boolean;
  note: string;
  /** Grants these instead of what was asked for. */
  tool_allow: string[];
}
export const mcpAccessReviewShape: Shape<McpAccessReview> = {
  name: 'McpAccessReview',
  fields: [
    ['actor', () => actorShape],
    ['tenant', 'string'],
    ['id', 'string'],
    ['approve', 'bool'],
    ['note', 'string'],
    ['tool_allow', 'string', 'list'],
  ],
};

export const McpAccess = {
  /** Asks for a grant for an MCP server. While the same request is pending, that one is returned. */
  request: operation({
    subject: 'toolplane.internal.v1.mcp_access.request',
    summary: "Asks for a grant for an MCP server. While the same request is pending, that one is returned.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: mcpAccessAskShape,
    reply: mcpAccessRequestShape,
    routes: [
      {"id":"McpAccess_request","summary":"Asks for a grant for an MCP server. While the same request is pending, that one is returned.","method":"POST","path":"/v1/admin/tenants/{tenant}/mcp/requests","keys":["admin","agent","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"server","in":"body","field":"server","type":"string","required":true},{"name":"user_id","in":"body","field":"user_id","type":"string","description":"The grant is for the user when there is one, and otherwise for the agent."},{"name":"agent_id","in":"body","field":"agent_id","type":"string"},{"name":"tool_allow","in":"body","field":"tool_allow","type":"list","description":"By the server's own names. Empty asks for every tool.","filled":true},{"name":"reason","in":"body","field":"reason","type":"string"}]},
    ],
  }),
  /** Lists access requests, oldest first. */
  list: operation({
    subject: 'toolplane.internal.v1.mcp_access.list',
    summary: "Lists access requests, oldest first.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: mcpAccessListRequestShape,
    reply: mcpAccessPageShape,
    routes: [
      {"id":"McpAccess_list","summary":"Lists access requests, oldest first.","method":"GET","path":"/v1/admin/tenants/{tenant}/mcp/requests","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"status","in":"query","field":"status","type":"string","description":"Empty means any.","choices":["pending","approved","rejected"]},{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"page_size","type":"uint"}]},
    ],
  }),
  /** Gives one access request. */
  get: operation({
    subject: 'toolplane.internal.v1.mcp_access.get',
    summary: "Gives one access request.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: mcpAccessReferenceShape,
    reply: mcpAccessRequestShape,
    routes: [
      {"id":"McpAccess_get","summary":"Gives one access request.","method":"GET","path":"/v1/admin/tenants/{tenant}/mcp/requests/{id}","keys":["admin","agent","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"id","type":"string"}]},
    ],
  }),
  /** Approving makes the grant in the same transaction. */
  review: operation({
    subject: 'toolplane.internal.v1.mcp_access.review',
    summary: "Approving makes the grant in the same transaction.",
    owner: "policy",
    reach: 'internal',
    nats: {},
    request: mcpAccessReviewShape,
    reply: mcpAccessRequestShape,
    routes: [
      {"id":"McpAccess_approve","summary":"Approves a request, and makes its grant in the same transaction.","method":"POST","path":"/v1/admin/tenants/{tenant}/mcp/requests/{id}/approve","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"id","type":"string"},{"name":"note","in":"body","field":"note","type":"string"},{"name":"tool_allow","in":"body","field":"tool_allow","type":"list","description":"Grants these instead of what was asked for.","filled":true}],"sets":["approve"],"changes_config":true},
    
      {"id":"McpAccess_reject","summary":"Rejects a request.","method":"POST","path":"/v1/admin/tenants/{tenant}/mcp/requests/{id}/reject","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"id","type":"string"},{"name":"note","in":"body","field":"note","type":"string"},{"name":"tool_allow","in":"body","field":"tool_allow","type":"list","description":"Grants these instead of what was asked for.","filled":true}],"drops":["tool_allow"]},
    ],
  }),
};
