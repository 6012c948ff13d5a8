import { mcpPrefixOf, own, type Snapshot } from '#config';
import type { ToolSpec } from '#contracts';

const CONTENT_TOOLS = ['mcp_resources', 'mcp_prompts'];

/** Whether the tool reaches whichever MCP server its argument `server` names. */
export const readsServerContent = ({ name }: Pick<ToolSpec, 'name'>): boolean =>
  CONTENT_TOOLS.includes(name);

/**
 * Such a tool as if one server had it. So whatever keeps a caller from all of a server's tools keeps
 * it from the server's resources and prompts too.
 */
export function asToolOf(server: string, name: string, { config }: Snapshot): ToolSpec {
  const settings = own(config.mcp_servers, server);
  return {
    name: `${settings ? mcpPrefixOf(server, settings) : 'mcp'}__${name}`,
    aliases: [name],
    description: '',
    parameters: {},
    capability: 'mcp-bridged',
    groups: ['mcp', `mcp:${server}`],
    source: 'mcp',
    host: 'mcp-manager',
    timeout_ms: 0,
    upstream: { server, tool: name },
  };
}
