// Generated from proto/toolplane/events/v1/mcp.proto.
import type { Shape } from '#wire';

/** What an MCP server says of one tool. */
export interface McpDefinition {
  description: string;
  parameters: Record<string, unknown>;
  output_schema?: Record<string, unknown>;
  /** Of the three fields above, whatever the order of their keys. */
  digest: string;
  /** The server's readOnlyHint. It spares the tool a checkpoint, and earns it no right. */
  read_only?: boolean;
}
export const mcpDefinitionShape: Shape<McpDefinition> = {
  name: 'McpDefinition',
  fields: [
    ['description', 'string'],
    ['parameters', 'object'],
    ['output_schema', 'object', 'optional'],
    ['digest', 'string'],
    ['read_only', 'bool', 'optional'],
  ],
};

/** All that is known about one bridged tool. */
export interface McpTool {
  /** The server's own name for it. */
  tool: string;
  /** The name that agents call. */
  name: string;
  /** The prefix that the name was made with. */
  prefix: string;
  /** offered, held or withdrawn. */
  status: string;
  /** The definition in force. */
  definition: McpDefinition;
  /** What the server now says of a held tool. */
  proposed?: McpDefinition;
}
export const mcpToolShape: Shape<McpTool> = {
  name: 'McpTool',
  fields: [
    ['tool', 'string'],
    ['name', 'string'],
    ['prefix', 'string'],
    ['status', 'string'],
    ['definition', () => mcpDefinitionShape],
    ['proposed', () => mcpDefinitionShape, 'optional'],
  ],
};

/** mcp_server.tools_announced: these tools are new, or are not as they were. */
export interface McpToolsAnnounced {
  tools: McpTool[];
}
export const mcpToolsAnnouncedShape: Shape<McpToolsAnnounced> = {
  name: 'McpToolsAnnounced',
  fields: [
    ['tools', () => mcpToolShape, 'list'],
  ],
};

/** mcp_server.tool_changed: a server describes a known tool differently. */
export interface McpToolChanged {
  tool: string;
  name: string;
  /** description, parameters or output_schema. */
  fields: string[];
  digest: string;
  /** Whether the tool now waits for an administrator. */
  held: boolean;
}
export const mcpToolChangedShape: Shape<McpToolChanged> = {
  name: 'McpToolChanged',
  fields: [
    ['tool', 'string'],
    ['name', 'string'],
    ['fields', 'string', 'list'],
    ['digest', 'string'],
    ['held', 'bool'],
  ],
};

/** mcp_server.change_accepted */
export interface McpChangeAccepted {
  tool: string;
  digest: string;
  actor: string;
}
export const mcpChangeAcceptedShape: Shape<McpChangeAccepted> = {
  name: 'McpChangeAccepted',
  fields: [
    ['tool', 'string'],
    ['digest', 'string'],
    ['actor', 'string'],
  ],
};

/** mcp_server.forgotten: the server has left the configuration. */
export interface McpServerForgotten {
}
export const mcpServerForgottenShape: Shape<McpServerForgotten> = {
  name: 'McpServerForgotten',
  fields: [
  ],
};

/** mcp_access.requested. The user and the reason are in the payload. */
export interface McpAccessRequested {
  server: string;
  /** user or agent. */
  scope: string;
  agent_id: string;
  tool_allow: string[];
  requested_at: string;
}
export const mcpAccessRequestedShape: Shape<McpAccessRequested> = {
  name: 'McpAccessRequested',
  fields: [
    ['server', 'string'],
    ['scope', 'string'],
    ['agent_id', 'string'],
    ['tool_allow', 'string', 'list'],
    ['requested_at', 'string'],
  ],
};

/** mcp_access.approved and mcp_access.rejected. The note is in the payload. */
export interface McpAccessReviewed {
  tool_allow: string[];
  reviewed_by: string;
  reviewed_at: string;
}
export const mcpAccessReviewedShape: Shape<McpAccessReviewed> = {
  name: 'McpAccessReviewed',
  fields: [
    ['tool_allow', 'string', 'list'],
    ['reviewed_by', 'string'],
    ['reviewed_at', 'string'],
  ],
};
