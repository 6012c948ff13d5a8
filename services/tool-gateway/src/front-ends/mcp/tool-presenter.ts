import type { Tool, ToolAnnotations } from '@modelcontextprotocol/server';
import type { Capability, ToolSpec } from '#contracts';

const ANNOTATIONS: Record<Capability, ToolAnnotations> = {
  'read-only': { readOnlyHint: true, destructiveHint: false, idempotentHint: true },
  mutating: { readOnlyHint: false, destructiveHint: true, idempotentHint: false },
  async: { readOnlyHint: false, idempotentHint: false },
  // What a bridged server says of its own tools is not ours to vouch for.
  'mcp-bridged': { readOnlyHint: false, openWorldHint: true },
};

/** There is no output schema, because a scrubbed result may no longer fit one. */
export const presentTool = ({ name, description, parameters, capability }: ToolSpec): Tool => ({
  name,
  description,
  inputSchema: { ...parameters, type: 'object' },
  annotations: ANNOTATIONS[capability],
  _meta: { 'toolplane/capability': capability },
});
