import { type McpGrant, type McpServerConfig, own } from '#config';
import type { CallContext, DecisionStep, ToolSpec } from '#contracts';
import { type Gate, step } from './decision.ts';
import { fits } from './entries.ts';

interface HeldGrant {
  grant: McpGrant;
  holder: string;
  path: string[];
}

/** A bridged tool needs a grant to the agent or to the user, and each one that exists must allow it. */
export const mcpGate: Gate = ({ context }, tool, { tenant, config }) => {
  if (!tool.upstream) return undefined;
  const { server: name, held, signs_in } = tool.upstream;
  const server = own(config.mcp_servers, name);
  const remove = (detail: string, ...path: string[]): DecisionStep =>
    step('mcp_grant', 'removed', detail, ['tenants', tenant, 'mcp_servers', name, ...path]);
  if (!server?.enabled) return remove(`The MCP server ${name} is switched off.`, 'enabled');

  const grants = grantsOf(server, context);
  if (grants.length === 0) {
    const detail = `Neither this agent nor this user has a grant for the MCP server ${name}.`;
    return remove(`${detail} Ask an administrator for access.`, 'agent_grants');
  }
  for (const { grant, holder, path } of grants) {
    const whose = `the ${holder}'s grant for the MCP server ${name}`;
    if (!grant.enabled)
      return remove(`${tool.name} is refused: ${whose} is off.`, ...path, 'enabled');
    if (covers(grant.tool_deny, tool)) {
      return remove(`${tool.name} is in the deny list of ${whose}.`, ...path, 'tool_deny');
    }
    if (grant.tool_allow && !signs_in && !covers(grant.tool_allow, tool)) {
      return remove(`${tool.name} is not in the allow list of ${whose}.`, ...path, 'tool_allow');
    }
  }
  if (!held) return undefined;
  const detail = `${tool.name} has changed, and is held until an administrator accepts the change.`;
  return { ...remove(detail, 'pin'), step: 'mcp_pin' };
};

/** An agent's own grant takes the place of the one for every agent, whose deny list still holds. */
function grantsOf(server: McpServerConfig, { agent_id, user_id }: CallContext): HeldGrant[] {
  const grants: HeldGrant[] = [];
  const add = (holder: string, id: string, grant?: McpGrant): void => {
    if (grant) grants.push({ grant, holder, path: [`${holder}_grants`, id] });
  };
  const agents = own(server.agent_grants, agent_id);
  const everyones = own(server.agent_grants, '*');
  add('agent', agent_id, agents);
  add(
    'agent',
    '*',
    agents && everyones ? { tool_deny: everyones.tool_deny, enabled: true } : everyones,
  );
  add('user', user_id, own(server.user_grants, user_id));
  return grants;
}

/** Either name counts, so that a deny list written with the prefixed names does not fail open. */
export const covers = (entries: string[], { name, upstream }: ToolSpec): boolean =>
  entries.some(
    (entry) =>
      fits(entry, upstream?.tool ?? name) || (entry.startsWith('mcp_') && fits(entry, name)),
  );
