import type { McpServerConfig, Snapshot } from '#config';
import type { CallContext } from '#contracts';
import { locateWorkspace, mcpFolder, tenantFolder, userFolder } from '#workspace';

export const SESSION_SUFFIX = '-session';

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

export function ownersOf(naming: Naming, server: string, visitor: Visitor): Owners {
  const { tenant, naming_key } = naming;
  const { agent_id, user_id, session_key } = visitor;
  const folder = userFolder(naming_key, tenant, user_id);
  return {
    tenant: tenantOwner(naming, server),
    user: mcpFolder(naming_key, folder, server, agent_id),
    session: mcpFolder(naming_key, folder, server, agent_id, session_key) + SESSION_SUFFIX,
    workspace: agent_id
      ? locateWorkspace(naming_key, { tenant, agentId: agent_id, userId: user_id }).folder
      : undefined,
  };
}

/** With no agent, so that listing disturbs no connection that the user's calls have. */
export const listingOwnersOf = (naming: Naming, server: string, user_id: string): Owners =>
  ownersOf(naming, server, { agent_id: '', user_id, session_key: '' });
