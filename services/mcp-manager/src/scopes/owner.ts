import { LRUCache } from 'lru-cache';
import type { McpServerConfig, Snapshot } from '#config';
import type { CallContext } from '#contracts';
import { locateWorkspace, mcpFolder, tenantFolder, userFolder } from '#workspace';

export const SESSION_SUFFIX = '-session';
const REMEMBERED_COUNT_MAX = 10_000;

export type Visitor = Pick<CallContext, 'agent_id' | 'user_id' | 'session_key'>;
type Naming = Pick<Snapshot, 'tenant' | 'naming_key'>;

/**
 * Who a process or session would belong to under each scope. An owner is named by its folder on
 * the workspace volume, which holds no id in the clear and lies within its user's or tenant's.
 */
export type Owners = Record<McpServerConfig['scope'], string> & {
  /** The folder of the visitor's workspace, unless they come only to list. */
  workspace?: string;
};

export const tenantOwner = ({ tenant, naming_key }: Naming, server: string): string =>
  mcpFolder(naming_key, tenantFolder(naming_key, tenant), server);

/** Each name is a keyed hash, and a session's are the same in all of its calls. */
const remembered = new LRUCache<string, Readonly<Owners>>({ max: REMEMBERED_COUNT_MAX });

export function ownersOf(naming: Naming, server: string, visitor: Visitor): Owners {
  const { tenant, naming_key } = naming;
  const { agent_id, user_id, session_key } = visitor;
  const key = JSON.stringify([naming_key, tenant, server, agent_id, user_id, session_key]);
  const known = remembered.get(key);
  if (known) return known;
  const folder = userFolder(naming_key, tenant, user_id);
  const owners = {
    tenant: tenantOwner(naming, server),
    user: mcpFolder(naming_key, folder, server, agent_id),
    session: mcpFolder(naming_key, folder, server, agent_id, session_key) + SESSION_SUFFIX,
    workspace: agent_id
      ? locateWorkspace(naming_key, { tenant, agentId: agent_id, userId: user_id }).folder
      : undefined,
  };
  remembered.set(key, owners);
  return owners;
}

/** With no agent, so that listing disturbs no connection that the user's calls have. */
export const listingOwnersOf = (naming: Naming, server: string, user_id: string): Owners =>
  ownersOf(naming, server, { agent_id: '', user_id, session_key: '' });
