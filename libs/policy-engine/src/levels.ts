import { agentOf, type Snapshot, type ToolPolicy } from '#config';

export interface Level {
  name: 'platform' | 'tenant' | 'agent';
  policy: ToolPolicy;
  /** The path to `policy` in the configuration. */
  source: string[];
}

/** The levels of policy over an agent, widest first. */
export function levelsOf(snapshot: Snapshot, agentId: string): Level[] {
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
