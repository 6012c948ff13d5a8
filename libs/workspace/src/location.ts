import { createHmac } from 'node:crypto';

const CACHED_LOCATIONS_MAX = 10_000;
const NAME_LENGTH = 24;

export interface WorkspaceOwner {
  tenant: string;
  agentId: string;
  userId: string;
  teamName?: string;
}

/** Folders relative to the volume. `team_folder` is empty for an agent without a team. */
export interface WorkspaceLocation {
  folder: string;
  team_folder: string;
}

const cache = new Map<string, WorkspaceLocation>();

// JSON keeps ("ab", "c") apart from ("a", "bc"), and one lone surrogate apart from another.
const nameOf = (namingKey: string, ...ids: string[]): string =>
  createHmac('sha256', namingKey).update(JSON.stringify(ids)).digest('hex').slice(0, NAME_LENGTH);

export const tenantFolder = (namingKey: string, tenant: string): string =>
  nameOf(namingKey, 'tenant', tenant);

/** Holds a person's workspaces with every agent, so that erasing them needs no list of agents. */
export const userFolder = (namingKey: string, tenant: string, userId: string): string =>
  `${tenantFolder(namingKey, tenant)}/${nameOf(namingKey, 'user', tenant, userId)}`;

/** For what an MCP server keeps on disk: beside the workspaces, where no agent can write. */
export const mcpFolder = (namingKey: string, ownerFolder: string, ...ids: string[]): string =>
  `${ownerFolder}/mcp/${nameOf(namingKey, 'mcp', ...ids)}`;

export function locateWorkspace(namingKey: string, owner: WorkspaceOwner): WorkspaceLocation {
  const { tenant, agentId, userId, teamName = '' } = owner;
  const key = JSON.stringify([namingKey, tenant, agentId, userId, teamName]);
  const known = cache.get(key);
  if (known) return known;

  const own = nameOf(namingKey, 'agent', tenant, userId, agentId);
  const team = nameOf(namingKey, 'team', tenant, teamName);
  const location = Object.freeze({
    folder: `${userFolder(namingKey, tenant, userId)}/${own}`,
    team_folder: teamName && `${tenantFolder(namingKey, tenant)}/teams/${team}`,
  });
  if (cache.size >= CACHED_LOCATIONS_MAX) cache.clear();
  cache.set(key, location);
  return location;
}
