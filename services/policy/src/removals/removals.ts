import { LessThan } from 'typeorm';
import { Fault, type ReusedName } from '#contracts';
import type { Sql } from '#event-store';
import type { Vault } from '../secrets/vault.ts';
import { RemovalRow } from './removals.entity.ts';

/** A change is in force within a second. Clearing out any sooner would miss the last writes. */
const SETTLE_SECONDS = 2;
const RETRY_AFTER_MS = 1_000;

/** Gives every keeper its part, and does the policy service's own. The history stays. */
export async function beginRemoval(sql: Sql, tenant: string, revision: number): Promise<void> {
  await sql.query(
    `WITH removal AS (INSERT INTO policy.removals VALUES ($2, $1)),
     parts AS (
       INSERT INTO policy.removal_parts (service, revision, free_at)
       SELECT service, $2, clock_timestamp() + make_interval(secs => $3) FROM policy.keepers),
     applied AS (
       UPDATE policy.installation
       SET applied_file = (applied_file::jsonb #- ARRAY['file', 'tenants', $1])::json),
     origins AS (DELETE FROM policy.origins WHERE scope = $1),
     agents AS (DELETE FROM policy.removed_agents WHERE tenant = $1),
     keys AS (DELETE FROM policy.keys WHERE tenant = $1),
     requests AS (DELETE FROM policy.mcp_access_requests WHERE tenant = $1),
     request_events AS (
       DELETE FROM policy.events WHERE tenant = $1 AND NOT starts_with(type, 'config.'))
     UPDATE policy.events SET payload = NULL
     WHERE tenant = $1 AND starts_with(type, 'config.') AND person IS NOT NULL`,
    [tenant, revision, SETTLE_SECONDS],
  );
}

export async function requireFreeName(sql: Sql, tenant: string): Promise<void> {
  const parts = await sql.query<{ service: string }>(
    `SELECT service FROM policy.removal_parts JOIN policy.removals USING (revision)
     WHERE tenant = $1 ORDER BY service`,
    [tenant],
  );
  if (parts.length === 0) return;
  const services = parts.map(({ service }) => service).join(', ');
  const message = `The removed tenant ${tenant} still has data in ${services}. Try again shortly.`;
  throw new Fault('conflict', message, RETRY_AFTER_MS);
}

/** The revision that last removed a tenant of this name, or 0. What came before it is another's. */
export async function lastRemoval(sql: Sql, tenant: string, before?: number): Promise<number> {
  const earlier = before === undefined ? {} : { revision: LessThan(before) };
  return (await sql.repository(RemovalRow).maximum('revision', { tenant, ...earlier })) ?? 0;
}

export function reusedNames(sql: Sql): Promise<ReusedName[]> {
  return sql.query(
    `SELECT tenant, max(removals.revision) AS removal
     FROM policy.removals JOIN policy.scopes ON scope = tenant GROUP BY tenant`,
  );
}

/** New for each tenant of a name, so that even a late write or an old container is not inherited. */
export async function namingKeyOf(
  sql: Sql,
  vault: Vault,
  tenant: string,
  before?: number,
): Promise<string> {
  const removal = await lastRemoval(sql, tenant, before);
  return vault.derive('naming', removal === 0 ? tenant : `${tenant}/${removal}`);
}
