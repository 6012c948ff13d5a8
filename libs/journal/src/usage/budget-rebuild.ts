import type { Transaction } from '#event-store';
import { lockBudgets } from './budget-accounts.ts';
import { ERASED_PERSON, linesOfCallsWhere } from './lines.ts';

const TENANTS_SQL = `
  SELECT tenant FROM gateway.budget_accounts UNION SELECT tenant FROM gateway.budget_reservations
  ORDER BY 1`;

const UNCOUNTED = 'stream_id >= (SELECT up_to FROM gateway.usage_mark)';

/** A call that still has its reservation is added when that is settled. */
const REBUILD_SQL = `
  WITH spending AS (
    SELECT tenant, day, dimension, key, cost FROM gateway.usage_days WHERE dimension <> 'tool'
    UNION ALL
    SELECT tenant, day, dimension, key, cost FROM (${linesOfCallsWhere(UNCOUNTED)}) AS line,
      LATERAL (VALUES ('agent', agent_id), ('user', person)) AS holder(dimension, key)
    WHERE NOT EXISTS (SELECT FROM gateway.budget_reservations WHERE record_id = line.stream_id))
  INSERT INTO gateway.budget_accounts (tenant, renews_at, period, per, key, spent)
  SELECT tenant, renews_at, period, per, holder.key, sum(cost) FROM spending,
    LATERAL (VALUES (dimension, key), (CASE dimension WHEN 'agent' THEN 'tenant' END, ''))
      AS holder(per, key),
    (VALUES ('day'), ('month')) AS periods(period),
    LATERAL (SELECT (date_trunc(period, timestamp 'epoch' + day * interval '1 day')
      + ('1 ' || period)::interval) AT TIME ZONE 'UTC' AS renews_at) AS renewal
  WHERE cost > 0 AND renews_at > now() AND per IS NOT NULL
    AND (per, holder.key) <> ('user', '${ERASED_PERSON}')
  GROUP BY 1, 2, 3, 4, 5
  ON CONFLICT (tenant, renews_at, period, per, key) DO UPDATE SET spent = excluded.spent`;

/** Sums what is spent in the present periods again, as a report would. Call it after `resetUsage`. */
export async function rebuildBudgets(tx: Transaction): Promise<void> {
  for (const { tenant } of await tx.query<{ tenant: string }>(TENANTS_SQL)) {
    await lockBudgets(tx, tenant);
  }
  await tx.query('UPDATE gateway.budget_accounts SET spent = 0 WHERE renews_at > now()');
  await tx.query(REBUILD_SQL);
}
