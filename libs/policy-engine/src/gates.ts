import { agentOf, type Snapshot, subagentLimitsFor, teamOf } from '#config';
import type { ToolSpec } from '#contracts';
import { type Gate, step } from './decision.ts';
import { matchesAny } from './entries.ts';
import { plainToolOf } from './file-uses.ts';
import { mcpGate } from './mcp-grants.ts';

const SUBAGENT_DENY = [
  'session_status',
  'cron',
  'memory_search',
  'memory_get',
  'sessions_send',
  'team_tasks',
];
const LEAF_DENY = ['sessions_list', 'sessions_history', 'spawn'];

type Requirement = { lack: string; met(snapshot: Snapshot, agentId: string): boolean };

const REQUIREMENTS: Record<NonNullable<ToolSpec['requires']>, Requirement> = {
  team: { lack: 'is in no team', met: (snapshot, id) => teamOf(snapshot, id) !== undefined },
  links: {
    lack: 'has no link to another agent',
    met: ({ config }, id) =>
      config.links.some(
        ({ source, target, direction, status }) =>
          status === 'active' &&
          ((source === id && direction !== 'inbound') ||
            (target === id && direction !== 'outbound')),
      ),
  },
  skill_evolve: {
    lack: 'does not have skill_evolve',
    met: (snapshot, id) => agentOf(snapshot, id)?.skill_evolve === true,
  },
  mcp: {
    lack: 'has no MCP server',
    met: ({ config }) => Object.keys(config.mcp_servers).length > 0,
  },
};

const enabledGate: Gate = ({ context: { agent_id } }, _tool, snapshot) => {
  const tenant = ['tenants', snapshot.tenant];
  if (!snapshot.config.enabled) {
    return step('enabled', 'removed', 'This tenant is switched off.', [...tenant, 'enabled']);
  }
  if (agentOf(snapshot, agent_id)?.enabled) return undefined;
  const source = [...tenant, 'agents', agent_id, 'enabled'];
  return step('enabled', 'removed', `The agent ${agent_id} is switched off or gone.`, source);
};

const channelGate: Gate = ({ context }, { name, channels }) =>
  channels && !channels.includes(context.channel)
    ? step('channel', 'removed', `${name} works only on ${channels.join(' or ')}.`)
    : undefined;

const requirementGate: Gate = ({ context }, { name, requires }, snapshot) => {
  const requirement = requires && REQUIREMENTS[requires];
  if (!requirement || requirement.met(snapshot, context.agent_id)) return undefined;
  return step('requires', 'removed', `${name} is of no use to an agent that ${requirement.lack}.`);
};

const subagentGate: Gate = ({ subagent, context }, { name }, snapshot) => {
  if (!subagent) return undefined;
  if (SUBAGENT_DENY.includes(name))
    return step('subagent', 'removed', `Subagents cannot use ${name}.`);
  const depthMax = subagentLimitsFor(snapshot, context.agent_id).max_spawn_depth;
  if (subagent.depth < depthMax || !LEAF_DENY.includes(name)) return undefined;
  return step(
    'leaf',
    'removed',
    `Subagents at the deepest level (${depthMax}) cannot use ${name}.`,
  );
};

/** A hook cannot be asked about each file that a search comes upon, so it must know of searches. */
const hookGate: Gate = (_caller, tool, { tenant, config: { hooks } }) => {
  const plain = hooks.length > 0 && tool.capability === 'read-only' && plainToolOf(tool);
  if (!plain) return undefined;
  const blind = hooks.find(
    ({ enabled, tools }) => enabled && matchesAny(tools, plain) && !matchesAny(tools, tool),
  );
  if (!blind) return undefined;
  const detail = `The hook ${blind.name} guards ${plain.name}, and does not name ${tool.name}.`;
  return step('hook', 'removed', detail, ['tenants', tenant, 'hooks']);
};

export const GATES: Gate[] = [
  enabledGate,
  channelGate,
  requirementGate,
  subagentGate,
  hookGate,
  mcpGate,
];
