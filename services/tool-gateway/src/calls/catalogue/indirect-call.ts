import { Fault, isJsonObject, type ToolSpec, unwrap } from '#contracts';
import { checkArguments } from '#tool-kit';

/**
 * For clients that list once, and call only what was listed. It is never judged, recorded or run
 * itself: the call becomes one of the tool that it names.
 */
export const INDIRECT_CALL: ToolSpec = {
  name: 'mcp_tool_call',
  description: 'Call a tool that mcp_tool_search has found, even if it is not in your list.',
  parameters: {
    type: 'object',
    properties: {
      name: { type: 'string', description: "The tool's name, as the search gave it." },
      arguments: {
        type: 'object',
        additionalProperties: true,
        description: "The tool's arguments, as its parameters describe them.",
      },
    },
    required: ['name'],
    additionalProperties: false,
  },
  capability: 'mcp-bridged',
  groups: ['mcp'],
  source: 'custom',
  host: 'mcp-manager',
  timeout_ms: 0,
};

export function meantBy(args: unknown): { toolName: string; args: unknown } {
  const { name, arguments: inner } = unwrap(checkArguments(INDIRECT_CALL, args));
  return { toolName: String(name), args: isJsonObject(inner) ? inner : {} };
}

/** A client that confirms calls by their names must not find `exec` behind this one. */
export function requireBridged({ name, source }: ToolSpec): void {
  if (source === 'mcp') return;
  const message = `${INDIRECT_CALL.name} is for the tools of MCP servers. Call ${name} by its name.`;
  throw new Fault('invalid_arguments', message);
}
