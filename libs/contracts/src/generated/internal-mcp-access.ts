// Generated from proto/toolplane/internal/v1/mcp_access.proto.
import type { Shape } from '../shape.ts';
import { type Actor, actorShape } from './internal-admin.ts';

export interface McpAccessAsk {
  actor: Actor;
  tenant: string;
  server: string;
  /** The grant is for the user when there is one, and otherwise for the agent. */
  user_id: string;
  agent_id: string;
  /** Empty asks for every tool. */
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
  /** Files a request. While the same one is pending, that one is returned. */
  request: {
    subject: 'toolplane.internal.v1.mcp_access.request',
    summary: "Files a request. While the same one is pending, that one is returned.",
    request: mcpAccessAskShape,
    reply: mcpAccessRequestShape,
  },
  /** Oldest first. */
  list: {
    subject: 'toolplane.internal.v1.mcp_access.list',
    summary: "Oldest first.",
    request: mcpAccessListRequestShape,
    reply: mcpAccessPageShape,
  },
  get: {
    subject: 'toolplane.internal.v1.mcp_access.get',
    summary: "",
    request: mcpAccessReferenceShape,
    reply: mcpAccessRequestShape,
  },
  /** Approving makes the grant in the same transaction. */
  review: {
    subject: 'toolplane.internal.v1.mcp_access.review',
    summary: "Approving makes the grant in the same transaction.",
    request: mcpAccessReviewShape,
    reply: mcpAccessRequestShape,
  },
};
