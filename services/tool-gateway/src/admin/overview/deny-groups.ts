import { agentOf, denyGroupsFor, type Snapshot } from '#config';
import type { DenyGroupState } from '#contracts';

export function denyGroupsInForce(snapshot: Snapshot, agentId: string): DenyGroupState[] {
  const tiers = Object.entries({
    agent: agentOf(snapshot, agentId)?.shell_deny_groups ?? {},
    tenant: snapshot.config.tools.shell_deny_groups,
    platform: snapshot.platform.tools.shell_deny_groups,
  });
  return Object.entries(denyGroupsFor(snapshot, agentId)).map(([group, denied]) => ({
    group,
    denied,
    tier: tiers.find(([, switches]) => group in switches)?.[0] ?? 'default',
  }));
}
