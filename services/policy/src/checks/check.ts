import type { AgentConfig, Path, Problem, Snapshot, ToolPolicy } from '#config';
import type { JsonObject, ToolSpec } from '#contracts';
import { customToolsFor, isDisplaced } from '#policy-engine';

/** One scope as it would be saved, with real secrets. The platform looks like a bare tenant. */
export interface Proposal {
  snapshot: Snapshot;
  isPlatform: boolean;
  /** As written, without defaults. */
  document: JsonObject;
  /** The scope as it is saved now. */
  stored: JsonObject;
  builtinTools: readonly ToolSpec[];
}

/** Finds what the schema cannot. Paths start inside the scope, as in `['custom_tools', name]`. */
export type Check = (proposal: Proposal) => Iterable<Problem>;

/** The scope's own tool policy, then each agent's. */
export function policiesOf({ config }: Snapshot): [Path, ToolPolicy][] {
  const ofAgents = Object.entries(config.agents).map(([id, { tools }]): [Path, ToolPolicy] => [
    ['agents', id, 'tools'],
    tools,
  ]);
  return [[['tools'], config.tools], ...ofAgents];
}

type Level = Pick<AgentConfig, 'sandbox' | 'memory' | 'settings'>;

/** The scope itself, with no agent's id, then each agent. */
export function levelsIn({ config }: Snapshot): [Path, Level, string][] {
  const agents = Object.entries(config.agents);
  return [
    [[], config, ''],
    ...agents.map(([id, agent]): [Path, Level, string] => [['agents', id], agent, id]),
  ];
}

const knownTools = new WeakMap<Proposal, ToolSpec[]>();

/** The built-in and the custom tools. Those of MCP servers are known only to the gateway. */
export function toolsOf(proposal: Proposal): ToolSpec[] {
  const { snapshot, builtinTools } = proposal;
  const owners = new Set(snapshot.config.custom_tools.map(({ agent_id = '' }) => agent_id));
  const tools = knownTools.get(proposal) ?? [
    ...builtinTools.filter((tool) => !isDisplaced(tool, snapshot)),
    ...new Set([...owners].flatMap((id) => customToolsFor(snapshot, id))),
  ];
  knownTools.set(proposal, tools);
  return tools;
}
