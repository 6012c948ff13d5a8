// Generated from proto/toolplane/internal/v1/mcp.proto.
import { operation, type Shape } from '#wire';
import { type McpTool, mcpToolShape } from './events-mcp.ts';
import { type TenantReference, tenantReferenceShape } from './internal-policy.ts';
import { type Done, doneShape } from './internal-policy.ts';

export interface McpCancelNotice {
  key: string;
  /** As the client gave it. */
  reason: string;
}
export const mcpCancelNoticeShape: Shape<McpCancelNotice> = {
  name: 'McpCancelNotice',
  fields: [
    ['key', 'string'],
    ['reason', 'string'],
  ],
};

export interface McpResponseNotice {
  key: string;
  /** Missing if the client answered with an error. */
  result?: Record<string, unknown>;
}
export const mcpResponseNoticeShape: Shape<McpResponseNotice> = {
  name: 'McpResponseNotice',
  fields: [
    ['key', 'string'],
    ['result', 'object', 'optional'],
  ],
};

export interface McpLogLevelNotice {
  key: string;
  level: string;
}
export const mcpLogLevelNoticeShape: Shape<McpLogLevelNotice> = {
  name: 'McpLogLevelNotice',
  fields: [
    ['key', 'string'],
    ['level', 'string'],
  ],
};

export interface McpAnswerNotice {
  tenant: string;
  call_id: string;
  input_id: string;
  responses: Record<string, unknown>;
  /** The name of the key that answered. */
  by: string;
}
export const mcpAnswerNoticeShape: Shape<McpAnswerNotice> = {
  name: 'McpAnswerNotice',
  fields: [
    ['tenant', 'string'],
    ['call_id', 'string'],
    ['input_id', 'string'],
    ['responses', 'object'],
    ['by', 'string'],
  ],
};

export interface McpResourceNotice {
  /** The caller's tenant, agent, user and session. */
  subscriber: string;
  uri: string;
}
export const mcpResourceNoticeShape: Shape<McpResourceNotice> = {
  name: 'McpResourceNotice',
  fields: [
    ['subscriber', 'string'],
    ['uri', 'string'],
  ],
};

export interface McpSkippedTool {
  tool: string;
  reason: string;
}
export const mcpSkippedToolShape: Shape<McpSkippedTool> = {
  name: 'McpSkippedTool',
  fields: [
    ['tool', 'string'],
    ['reason', 'string'],
  ],
};

export interface McpServerHealth {
  name: string;
  transport: string;
  /** connecting, connected, reconnecting, down or disabled; or per_user, if it admits only users who have signed in. */
  state: string;
  /** Why it is not connected. */
  reason: string;
  since: string;
  /** Failures in a row. */
  failures: number;
  protocol_version: string;
  tool_count: number;
  /** The server's own names of the tools that wait for an administrator. */
  held: string[];
  /** Tools that are left out because their definitions cannot be used. */
  skipped: McpSkippedTool[];
  grant_count: number;
  user_connections: number;
  /** Of all that are left out. `skipped` may name only the first. */
  skipped_count: number;
}
export const mcpServerHealthShape: Shape<McpServerHealth> = {
  name: 'McpServerHealth',
  fields: [
    ['name', 'string'],
    ['transport', 'string'],
    ['state', 'string'],
    ['reason', 'string'],
    ['since', 'string'],
    ['failures', 'uint'],
    ['protocol_version', 'string'],
    ['tool_count', 'uint'],
    ['held', 'string', 'list'],
    ['skipped', () => mcpSkippedToolShape, 'list'],
    ['grant_count', 'uint'],
    ['user_connections', 'uint'],
    ['skipped_count', 'uint'],
  ],
};

export interface McpServerList {
  items: McpServerHealth[];
  /** What the configuration says of tools that the servers have not listed. The gateway adds them. */
  warnings: string[];
}
export const mcpServerListShape: Shape<McpServerList> = {
  name: 'McpServerList',
  fields: [
    ['items', () => mcpServerHealthShape, 'list'],
    ['warnings', 'string', 'list'],
  ],
};

export interface McpRefreshRequest {
  tenant: string;
  server: string;
  /** Lists with this user's credentials, for a server that shows nothing without them. */
  user_id: string;
}
export const mcpRefreshRequestShape: Shape<McpRefreshRequest> = {
  name: 'McpRefreshRequest',
  fields: [
    ['tenant', 'string'],
    ['server', 'string'],
    ['user_id', 'string'],
  ],
};

export interface McpChangesRequest {
  tenant: string;
  server: string;
  page_token: string;
  /** Taken as by every list, and not heeded. */
  page_size: number;
}
export const mcpChangesRequestShape: Shape<McpChangesRequest> = {
  name: 'McpChangesRequest',
  fields: [
    ['tenant', 'string'],
    ['server', 'string'],
    ['page_token', 'string'],
    ['page_size', 'uint'],
  ],
};

export interface McpChangePage {
  items: McpTool[];
  next_page_token: string;
}
export const mcpChangePageShape: Shape<McpChangePage> = {
  name: 'McpChangePage',
  fields: [
    ['items', () => mcpToolShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface McpAcceptRequest {
  tenant: string;
  server: string;
  /** By either name. Empty means every held tool. */
  tool: string;
  /** The digest that was reviewed. When given, any other is refused. */
  digest: string;
  actor: string;
}
export const mcpAcceptRequestShape: Shape<McpAcceptRequest> = {
  name: 'McpAcceptRequest',
  fields: [
    ['tenant', 'string'],
    ['server', 'string'],
    ['tool', 'string'],
    ['digest', 'string'],
    ['actor', 'string'],
  ],
};

export interface McpAccepted {
  tools: string[];
}
export const mcpAcceptedShape: Shape<McpAccepted> = {
  name: 'McpAccepted',
  fields: [
    ['tools', 'string', 'list'],
  ],
};

export interface McpOwnToolsRequest {
  tenant: string;
  agent_id: string;
  user_id: string;
  session_key: string;
}
export const mcpOwnToolsRequestShape: Shape<McpOwnToolsRequest> = {
  name: 'McpOwnToolsRequest',
  fields: [
    ['tenant', 'string'],
    ['agent_id', 'string'],
    ['user_id', 'string'],
    ['session_key', 'string'],
  ],
};

export interface McpOwnTool {
  server: string;
  tool: McpTool;
}
export const mcpOwnToolShape: Shape<McpOwnTool> = {
  name: 'McpOwnTool',
  fields: [
    ['server', 'string'],
    ['tool', () => mcpToolShape],
  ],
};

export interface McpOwnTools {
  items: McpOwnTool[];
  /** False when no caller of the tenant has any, which spares asking for each. */
  tenant_has_any: boolean;
}
export const mcpOwnToolsShape: Shape<McpOwnTools> = {
  name: 'McpOwnTools',
  fields: [
    ['items', () => mcpOwnToolShape, 'list'],
    ['tenant_has_any', 'bool'],
  ],
};

export interface McpErasureRequest {
  tenant: string;
  user_id: string;
}
export const mcpErasureRequestShape: Shape<McpErasureRequest> = {
  name: 'McpErasureRequest',
  fields: [
    ['tenant', 'string'],
    ['user_id', 'string'],
  ],
};

export interface McpErasureReply {
  connections: number;
  sign_ins: number;
}
export const mcpErasureReplyShape: Shape<McpErasureReply> = {
  name: 'McpErasureReply',
  fields: [
    ['connections', 'uint'],
    ['sign_ins', 'uint'],
  ],
};

export const Mcp = {
  /** The health of a tenant's servers, as the replica that answers sees it. */
  listServers: operation({
    subject: 'toolplane.internal.v1.mcp.list_servers',
    summary: "The health of a tenant's servers, as the replica that answers sees it.",
    owner: "mcp-manager",
    reach: 'internal',
    nats: {},
    request: tenantReferenceShape,
    reply: mcpServerListShape,
    routes: [],
  }),
  /** Connects or lists again now, and gives the health that follows. */
  refresh: operation({
    subject: 'toolplane.internal.v1.mcp.refresh',
    summary: "Connects or lists again now, and gives the health that follows.",
    owner: "mcp-manager",
    reach: 'internal',
    nats: {},
    request: mcpRefreshRequestShape,
    reply: mcpServerHealthShape,
    routes: [
      {"id":"McpServers_refresh","summary":"Connects or lists again now, and gives the health that follows.","method":"POST","path":"/v1/admin/tenants/{tenant}/mcp/servers/{server}/refresh","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"server","in":"path","field":"server","type":"string"},{"name":"user_id","in":"body","field":"user_id","type":"string","description":"Lists with this user's credentials, for a server that shows nothing without them."}]},
    ],
  }),
  /** The tools of one server that are held, each with its old and its new definition. */
  listChanges: operation({
    subject: 'toolplane.internal.v1.mcp.list_changes',
    summary: "The tools of one server that are held, each with its old and its new definition.",
    owner: "mcp-manager",
    reach: 'internal',
    nats: {},
    request: mcpChangesRequestShape,
    reply: mcpChangePageShape,
    routes: [
      {"id":"McpServers_changes","summary":"The tools of one server that are held, each with its old and its new definition.","method":"GET","path":"/v1/admin/tenants/{tenant}/mcp/servers/{server}/changes","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"server","in":"path","field":"server","type":"string"},{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"page_size","type":"uint","description":"Taken as by every list, and not heeded."}]},
    ],
  }),
  /** Lets held tools be used as they are now described. */
  accept: operation({
    subject: 'toolplane.internal.v1.mcp.accept',
    summary: "Lets held tools be used as they are now described.",
    owner: "mcp-manager",
    reach: 'internal',
    nats: {},
    request: mcpAcceptRequestShape,
    reply: mcpAcceptedShape,
    routes: [
      {"id":"McpServers_accept","summary":"Lets held tools be used as they are now described.","method":"POST","path":"/v1/admin/tenants/{tenant}/mcp/servers/{server}/accept","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"server","in":"path","field":"server","type":"string"},{"name":"tool","in":"body","field":"tool","type":"string","description":"By either name. Empty means every held tool."},{"name":"digest","in":"body","field":"digest","type":"string","description":"The digest that was reviewed. When given, any other is refused."}]},
    ],
  }),
  /** The tools that only one caller's own processes and sessions have. */
  listOwnTools: operation({
    subject: 'toolplane.internal.v1.mcp.list_own_tools',
    summary: "The tools that only one caller's own processes and sessions have.",
    owner: "mcp-manager",
    reach: 'internal',
    nats: {},
    request: mcpOwnToolsRequestShape,
    reply: mcpOwnToolsShape,
    routes: [],
  }),
  /** Ends one user's processes and sessions, on every replica. */
  eraseUser: operation({
    subject: 'toolplane.internal.v1.mcp.erase_user',
    summary: "Ends one user's processes and sessions, on every replica.",
    owner: "mcp-manager",
    reach: 'internal',
    nats: {},
    request: mcpErasureRequestShape,
    reply: mcpErasureReplyShape,
    routes: [],
  }),
};

export const McpNotices = {
  /** A tenant's bridged tools have changed. */
  noteTools: operation({
    subject: 'toolplane.internal.v1.mcp_notices.note_tools',
    summary: "A tenant's bridged tools have changed.",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {},
    request: tenantReferenceShape,
    reply: doneShape,
    routes: [],
  }),
  /** An MCP client has cancelled a request that another replica may hold. */
  noteCancel: operation({
    subject: 'toolplane.internal.v1.mcp_notices.note_cancel',
    summary: "An MCP client has cancelled a request that another replica may hold.",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {},
    request: mcpCancelNoticeShape,
    reply: doneShape,
    routes: [],
  }),
  /** An older MCP client has answered a request that another replica may have sent. */
  noteResponse: operation({
    subject: 'toolplane.internal.v1.mcp_notices.note_response',
    summary: "An older MCP client has answered a request that another replica may have sent.",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {},
    request: mcpResponseNoticeShape,
    reply: doneShape,
    routes: [],
  }),
  /** An older MCP client has chosen which log messages it wants. */
  noteLogLevel: operation({
    subject: 'toolplane.internal.v1.mcp_notices.note_log_level',
    summary: "An older MCP client has chosen which log messages it wants.",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {},
    request: mcpLogLevelNoticeShape,
    reply: doneShape,
    routes: [],
  }),
  /** A caller has answered the question of a call that another replica may run. */
  noteAnswer: operation({
    subject: 'toolplane.internal.v1.mcp_notices.note_answer',
    summary: "A caller has answered the question of a call that another replica may run.",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {},
    request: mcpAnswerNoticeShape,
    reply: doneShape,
    routes: [],
  }),
  /** A resource that a caller has subscribed to has changed. */
  noteResource: operation({
    subject: 'toolplane.internal.v1.mcp_notices.note_resource',
    summary: "A resource that a caller has subscribed to has changed.",
    owner: "tool-gateway",
    reach: 'internal',
    nats: {"callers":["mcp-manager"]},
    request: mcpResourceNoticeShape,
    reply: doneShape,
    routes: [],
  }),
};
