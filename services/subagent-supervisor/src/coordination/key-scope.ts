import { agentOf, requireKnownAgent, type Snapshot } from '#config';
import { Fault, type KeyScope } from '#contracts';

export const covers = ({ agent_ids }: KeyScope, agentId: string): boolean =>
  agent_ids.length === 0 || agent_ids.includes(agentId);

export const isEnabled = (snapshot: Snapshot, agentId: string): boolean =>
  snapshot.config.enabled && agentOf(snapshot, agentId)?.enabled === true;

function requireAgent(snapshot: Snapshot, scope: KeyScope, agentId: string): void {
  if (!covers(scope, agentId)) {
    throw new Fault('denied', `This key is limited to the agents ${scope.agent_ids.join(', ')}.`);
  }
  requireKnownAgent(snapshot, agentId);
}

export function requireEnabledAgent(snapshot: Snapshot, scope: KeyScope, agentId: string): void {
  requireAgent(snapshot, scope, agentId);
  if (!isEnabled(snapshot, agentId)) {
    throw new Fault('denied', `The agent ${agentId}, or its tenant, is disabled.`);
  }
}

/** The agents that a claim is for. Empty means all. */
export function claimedAgents(snapshot: Snapshot, scope: KeyScope, asked: string[]): string[] {
  for (const agentId of asked) requireAgent(snapshot, scope, agentId);
  return [...new Set(asked.length > 0 ? asked : scope.agent_ids)];
}

export function enabledAmong(snapshot: Snapshot, agentIds: string[]): string[] {
  const candidates = agentIds.length > 0 ? agentIds : Object.keys(snapshot.config.agents);
  return candidates.filter((agentId) => isEnabled(snapshot, agentId));
}
