import { agentOf, suggest, type Path, type Problem, type TenantConfig } from '#config';
import type { Proposal } from './check.ts';

export function* checkReferences({ snapshot }: Proposal): Generator<Problem> {
  const { config, tenant } = snapshot;
  for (const [path, id] of agentReferences(config)) {
    if (agentOf(snapshot, id)) continue;
    const hint = suggest(id, Object.keys(config.agents));
    yield { path, message: `names ${JSON.stringify(id)}, which is not one of the agents. ${hint}` };
  }

  const teamOfAgent = new Map<string, string>();
  for (const [name, { lead, members }] of Object.entries(config.teams)) {
    for (const id of new Set([lead, ...members])) {
      const other = teamOfAgent.get(id);
      const message = `has ${id}, who is in the team ${other}. An agent belongs to one team`;
      if (other !== undefined) yield { path: ['teams', name], message };
      teamOfAgent.set(id, name);
    }
  }

  for (const { source, target } of config.links.filter((link) => link.source === link.target)) {
    yield { path: ['links', `${source}->${target}`], message: 'links an agent to itself' };
  }

  const prefix = `toolplane.hooks.${tenant}.`;
  for (const { name, subject = '' } of config.hooks) {
    if (!subject.startsWith('toolplane.') || subject.startsWith(prefix)) continue;
    yield { path: ['hooks', name, 'subject'], message: `must be a name under ${prefix}` };
  }
}

function* agentReferences(config: TenantConfig): Generator<[Path, string]> {
  for (const { name, agent_id } of config.custom_tools) {
    if (agent_id !== undefined) yield [['custom_tools', name, 'agent_id'], agent_id];
  }
  for (const { binary_name, grants } of config.secure_cli) {
    for (const { agent_id } of grants)
      yield [['secure_cli', binary_name, 'grants', agent_id], agent_id];
  }
  for (const [name, { agent_grants }] of Object.entries(config.mcp_servers)) {
    for (const id of Object.keys(agent_grants).filter((key) => key !== '*'))
      yield [['mcp_servers', name, 'agent_grants', id], id];
  }
  for (const [name, { lead, members }] of Object.entries(config.teams)) {
    yield [['teams', name, 'lead'], lead];
    for (const [index, id] of members.entries())
      yield [['teams', name, 'members', String(index)], id];
  }
  for (const [name, { agent_ids }] of Object.entries(config.keys)) {
    for (const id of agent_ids) yield [['keys', name, 'agent_ids'], id];
  }
  for (const { source, target } of config.links) {
    yield [['links', `${source}->${target}`, 'source'], source];
    yield [['links', `${source}->${target}`, 'target'], target];
  }
}
