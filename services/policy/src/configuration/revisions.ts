import { Fault } from '#contracts';
import type { Recorded, Sql } from '#event-store';
import { streamOf, type ConfigStore } from './config-store.ts';
import type { ScopeEvent } from './scope.decider.ts';
import { nameOfScope } from './scope.ts';

/** An event's revision, spelled as its index has it. */
export const REVISION = `(data::jsonb ->> 'revision')::int`;

export interface Position {
  tenant: string;
  version: number;
}

export async function eventAt(
  { events }: ConfigStore,
  sql: Sql,
  { tenant, version }: Position,
): Promise<Recorded<ScopeEvent>> {
  const page = { afterVersion: version - 1, limit: 1 };
  const [event] = await events.read<ScopeEvent>(sql, 'config', streamOf(tenant), page);
  if (!event) throw new Error(`Event ${version} of ${tenant} is missing.`);
  return event;
}

/** Keys, users' credentials and a tenant's removal count as changes too. */
export async function requireUnchanged(
  store: ConfigStore,
  sql: Sql,
  scopes: string[],
  since: number,
): Promise<void> {
  // Nothing is newer than a mistyped revision, or one from before a restore, so it would always pass.
  if (since > (await store.revision(sql))) {
    throw new Fault('conflict', `There is no revision ${since} yet. Look again.`);
  }
  const [moved] = await sql.query<{ tenant: string; revision: number }>(
    `SELECT tenant, ${REVISION} AS revision FROM policy.events
     WHERE tenant = ANY($1) AND ${REVISION} > $2 ORDER BY 2 DESC LIMIT 1`,
    [scopes, since],
  );
  if (!moved) return;
  const when = `changed in revision ${moved.revision}, after ${since}`;
  throw new Fault(
    'conflict',
    `The configuration of ${nameOfScope(moved.tenant)} ${when}. Look again.`,
  );
}
