import { ArrayOverlap, IsNull } from 'typeorm';
import { showPath } from '#config';
import type { ConfigChange } from '#contracts';
import type { Sql } from '#event-store';
import { KeyRow } from './key.entity.ts';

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
  const keys = sql.repository(KeyRow);
  const limited = await keys.find({
    select: { id: true, name: true, kind: true, agent_ids: true },
    where: { tenant, revoked_at: IsNull(), agent_ids: ArrayOverlap(agentIds) },
    order: { id: 'ASC' },
  });
  const changes: ConfigChange[] = [];
  for (const { id, ...before } of limited) {
    const path = showPath(['tenants', tenant, 'keys', id]);
    const left = before.agent_ids.filter((each) => !agentIds.includes(each));
    if (left.length > 0) {
      changes.push({ path, action: 'changed', before, after: { ...before, agent_ids: left } });
      if (!dryRun) await keys.update({ id }, { agent_ids: left });
    } else {
      changes.push({ path, action: 'removed', before });
      if (!dryRun) await keys.update({ id }, { revoked_at: () => 'now()' });
    }
  }
  return changes;
}
