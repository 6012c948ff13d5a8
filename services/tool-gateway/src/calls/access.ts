import type { KeyKind, Snapshot } from '#config';
import type { TenantSecrets } from '#config-cache';
import { Fault } from '#contracts';

/** Who holds a key. The master belongs to no tenant. */
export interface Principal {
  id: string;
  name: string;
  kind: KeyKind | 'master';
  tenant?: string;
  /** Empty means every agent. */
  agentIds: string[];
}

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
