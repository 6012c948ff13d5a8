import { agentOf, type Snapshot, type ToolPolicy } from '#config';

export interface Level {
  name: 'platform' | 'tenant' | 'agent';
  policy: ToolPolicy;
  /** The path to `policy` in the configuration. */
  source: string[];
}

/** Judging one call asks several times. An agent that is not configured has the tenant's. */
const known = new WeakMap<Snapshot, Map<string | undefined, readonly Level[]>>();

/** The levels of policy over an agent, widest first. */
export function levelsOf(snapshot: Snapshot, agentId: string): readonly Level[] {
  let byAgent = known.get(snapshot);
  if (!byAgent) known.set(snapshot, (byAgent = new Map()));
  const key = agentOf(snapshot, agentId) && agentId;
  let levels = byAgent.get(key);
  if (!levels) byAgent.set(key, (levels = listLevels(snapshot, agentId)));
  return levels;
}

function listLevels(snapshot: Snapshot, agentId: string): Level[] {
  const tenant = ['tenants', snapshot.tenant];
  const levels: Level[] = [
    { name: 'platform', policy: snapshot.platform.tools, source: ['tools'] },
    { name: 'tenant', policy: snapshot.config.tools, source: [...tenant, 'tools'] },
  ];
  const policy = agentOf(snapshot, agentId)?.tools;
  if (policy)
    levels.push({ name: 'agent', policy, source: [...tenant, 'agents', agentId, 'tools'] });
  return levels;
}
