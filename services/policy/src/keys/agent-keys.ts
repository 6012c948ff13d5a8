import { showPath, type KeyRecord } from '#config';
import type { ConfigChange } from '#contracts';
import type { Sql } from '#event-store';

/**
 * Takes agents out of the keys that are limited to them, so that no key passes to a later agent of
 * the same name. A key that is left with none is revoked, since an empty list means every agent.
 */
export async function dropAgentsFromKeys(
  sql: Sql,
  tenant: string,
  agentIds: string[],
  dryRun = false,
): Promise<ConfigChange[]> {
  if (agentIds.length === 0) return [];
  const keys = await sql.query<Omit<KeyRecord, 'hash'>>(
    `SELECT id, name, kind, agent_ids FROM policy.keys
     WHERE tenant = $1 AND revoked_at IS NULL AND agent_ids && $2 ORDER BY id`,
    [tenant, agentIds],
  );
  const changes: ConfigChange[] = [];
  for (const { id, ...before } of keys) {
    const path = showPath(['tenants', tenant, 'keys', id]);
    const left = before.agent_ids.filter((each) => !agentIds.includes(each));
    if (left.length > 0) {
      changes.push({ path, action: 'changed', before, after: { ...before, agent_ids: left } });
      if (!dryRun)
        await sql.query('UPDATE policy.keys SET agent_ids = $2 WHERE id = $1', [id, left]);
    } else {
      changes.push({ path, action: 'removed', before });
      if (!dryRun) await sql.query('UPDATE policy.keys SET revoked_at = now() WHERE id = $1', [id]);
    }
  }
  return changes;
}
