import { Any } from 'typeorm';
import type { Migration, Sql } from '#event-store';
import { RemovedAgentRow } from './removals.entity.ts';

export const removedAgentsMigration: Migration = {
  name: 'RemovedAgents',
  at: '2026-12-31T09:40:00Z',
  sql: `
    CREATE TABLE policy.removed_agents (
      tenant text NOT NULL,
      agent_id text NOT NULL,
      revision int NOT NULL,
      PRIMARY KEY (tenant, agent_id)
    )`,
};

export async function noteRemovedAgents(
  sql: Sql,
  tenant: string,
  agentIds: string[],
  revision: number,
): Promise<void> {
  if (agentIds.length === 0) return;
  await sql.query(
    `INSERT INTO policy.removed_agents SELECT $1, unnest($2::text[]), $3
     ON CONFLICT (tenant, agent_id) DO UPDATE SET revision = $3`,
    [tenant, agentIds, revision],
  );
}

/** For those of the agents that had a namesake, the revision that removed it. */
export async function namesakesOf(
  sql: Sql,
  tenant: string,
  agentIds: string[],
): Promise<Record<string, number>> {
  const rows = await sql.repository(RemovedAgentRow).findBy({ tenant, agent_id: Any(agentIds) });
  return Object.fromEntries(rows.map(({ agent_id, revision }) => [agent_id, revision]));
}
