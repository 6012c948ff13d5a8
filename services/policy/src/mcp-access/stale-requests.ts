import { planeTime } from '#concurrency';
import { unwrap, type Actor } from '#contracts';
import type { Transaction } from '#event-store';
import type { ConfigStore } from '../configuration/config-store.ts';
import { accessRequestDecider, type AccessCommand } from './access-request.decider.ts';
import { openRequest } from './access-request.projection.ts';
import { AccessRequestRow } from './access-request.entity.ts';

/** Rejects the requests that name these, which would otherwise be granted to their namesakes. */
export async function rejectRequestsFor(
  store: ConfigStore,
  tx: Transaction,
  { tenant, actor }: { tenant: string; actor: Actor },
  { agents, servers }: { agents: string[]; servers: string[] },
): Promise<void> {
  if (agents.length + servers.length === 0) return;
  const rows = await tx.repository(AccessRequestRow).findBy({ tenant, status: 'pending' });
  const cipher = await store.vault.cipherOf(tenant);
  const command: AccessCommand = {
    type: 'review',
    status: 'rejected',
    data: {
      tool_allow: [],
      reviewed_by: actor.name,
      reviewed_at: new Date(planeTime.nowMs()).toISOString(),
    },
    note: 'Its agent or its server was removed.',
  };
  for (const { id, user_id, agent_id, server } of rows.map((row) => openRequest(row, cipher))) {
    if (!agents.includes(agent_id) && !servers.includes(server)) continue;
    const stream = { tenant, id, userId: user_id };
    unwrap(await store.events.execute(tx, accessRequestDecider, stream, command));
  }
}
