import type { Binding, KeyKind, Snapshot } from '#config';
import type { TenantSecrets } from '#config-cache';
import { type CallContext, Fault } from '#contracts';

/** Who holds a key or a token. The master belongs to no tenant. */
export interface Principal {
  id: string;
  name: string;
  kind: KeyKind | 'master';
  tenant?: string;
  /** Empty means every agent. */
  agentIds: string[];
  /** The only user that it may name. */
  userId?: string;
  /** A token's `sub`. A key has none. */
  subject?: string;
  /** Every id by which a loop may know a token's holder as its user. */
  aliases?: string[];
  expiresAt?: Date;
}

export const MASTER: Principal = { id: 'master', name: 'master', kind: 'master', agentIds: [] };

export const principalOfBinding = (binding: Binding, id: string, name: string): Principal => ({
  id,
  name,
  kind: binding.role,
  tenant: binding.tenant,
  agentIds: binding.agent_ids,
});

interface McpClient {
  /** What it can be asked during a call. */
  canAnswer: string[];
  /** It has no id for its call, so only the tool and the arguments show that it asks again. */
  repeatsByContent: boolean;
}

/** A principal at work in one tenant, with that tenant's configuration as it stands. */
export interface Access {
  principal: Principal;
  tenant: string;
  snapshot: Snapshot;
  secrets: TenantSecrets;
  /** The caller's trace, if it sent one. */
  traceparent: string;
  /** Set for a client of `/mcp`. */
  client?: McpClient;
}

export const coversAgent = ({ agentIds }: Principal, agentId: string): boolean =>
  agentIds.length === 0 || agentIds.includes(agentId);

export function requireAgent(principal: Principal, agentId: string): void {
  if (coversAgent(principal, agentId)) return;
  throw new Fault('denied', `This key is limited to the agents ${principal.agentIds.join(', ')}.`);
}

/** The user to whose own work a principal is kept. Those who oversee a tenant see everyone's. */
export const confinedUser = ({ kind, userId }: Principal): string | undefined =>
  kind === 'agent' ? userId : undefined;

/** The same as a digest, as calls and runs record it. */
export function confinedPerson({ principal, secrets }: Access): string | undefined {
  const userId = confinedUser(principal);
  return userId && secrets.cipher.person(userId);
}

export const coversCall = (access: Access, agentId: string, person: string): boolean =>
  coversAgent(access.principal, agentId) && person === (confinedPerson(access) ?? person);

export const coversContext = (principal: Principal, { agent_id, user_id }: CallContext): boolean =>
  coversAgent(principal, agent_id) && user_id === (confinedUser(principal) ?? user_id);

export function requireEveryUser(principal: Principal, what: string): void {
  if (confinedUser(principal) === undefined) return;
  throw new Fault('denied', `This key is one user's, so it cannot ${what}.`);
}

/** The user that a request acts for, which for one user's key is that user even if none is named. */
export function userFor({ userId }: Principal, named: string): string {
  if (userId === undefined || named === userId) return named;
  if (named === '') return userId;
  throw new Fault('denied', `This key acts only for the user ${JSON.stringify(userId)}.`);
}

export function contextFor(principal: Principal, context: CallContext): CallContext {
  if (principal.userId === undefined) return context;
  // Only a loop can vouch for who is in a group, whose members share sessions and schedules.
  if (context.group_id || context.peer_kind === 'group')
    requireEveryUser(principal, 'name a group');
  return { ...context, user_id: userFor(principal, context.user_id) };
}

/** Events cannot be erased, so a user who only handles their own work goes unnamed in them. */
export const nameInEvents = (principal: Principal): string =>
  principal.subject !== undefined && confinedUser(principal) ? 'its user' : principal.name;
