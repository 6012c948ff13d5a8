import type { Sql } from '#event-store';
import type { OpeningPayload } from './call.decider.ts';
import { type Window, windowsOf } from './window.ts';

const THEIRS = `tenant = $1 AND person = $2 AND stream_id >= $3 AND stream_id < $4
  AND payload IS NOT NULL`;
const OPENINGS_SQL = `SELECT payload FROM gateway.call_events WHERE ${THEIRS} AND version = 1`;
const ERASE_SQL = `
  WITH erased AS (UPDATE gateway.call_events SET payload = NULL WHERE ${THEIRS} RETURNING 1)
  SELECT count(*) FROM erased`;

/** The person who is erased. */
export interface Subject {
  tenant: string;
  userId: string;
  person: string;
  /** A record id. Later calls are left alone. */
  before: string;
}

/** Clears a person's payloads, and the rate windows that name them. Returns how many payloads. */
export async function erasePayloads(sql: Sql, subject: Subject): Promise<number> {
  const { tenant, userId, before } = subject;
  // Rate limits count by session key or, for calls without one, by agent and user.
  await sql.query(
    `DELETE FROM gateway.rate_windows
     WHERE starts_with(scope, $1) AND right(scope, length($2)) = $2`,
    [`${tenant}:`, `,${JSON.stringify(userId)}]`],
  );
  let count = 0;
  for await (const window of windowsOf(sql, tenant, { from: '', to: before })) {
    count += await eraseWindow(sql, subject, window);
  }
  return count;
}

async function eraseWindow(sql: Sql, { tenant, person }: Subject, window: Window): Promise<number> {
  const values = [tenant, person, window.from, window.to];
  const openings = await sql.query<{ payload: string }>(OPENINGS_SQL, values);
  const sessions = new Set(openings.flatMap(({ payload }) => sessionKeyIn(payload) ?? []));
  if (sessions.size > 0) {
    const scopes = [...sessions].map((session) => `${tenant}/${session}`);
    await sql.query('DELETE FROM gateway.rate_windows WHERE scope = ANY($1)', [scopes]);
  }
  const [erased] = await sql.query<{ count: number }>(ERASE_SQL, values);
  return erased?.count ?? 0;
}

/** Read here, since Postgres refuses to look into JSON that holds an escaped NUL. */
export function sessionKeyIn(payload: string): string | undefined {
  try {
    const { session_key } = (JSON.parse(payload) as OpeningPayload).caller.context;
    return session_key.includes('\0') ? undefined : session_key;
  } catch {
    // A payload that was tampered with must still be erased.
    return undefined;
  }
}

/** Deletes a tenant's rows from the tables that have no column for the tenant. */
export async function eraseTenantTraces(sql: Sql, tenant: string): Promise<void> {
  await sql.query(
    `WITH stragglers AS (
       DELETE FROM gateway.tally_stragglers WHERE EXISTS (
         SELECT FROM gateway.call_events WHERE stream_id = record_id AND tenant = $1)),
     uncounted AS (
       DELETE FROM gateway.usage_stragglers WHERE EXISTS (
         SELECT FROM gateway.call_events WHERE stream_id = record_id AND tenant = $1))
     DELETE FROM gateway.rate_windows WHERE substring(scope FROM '^[^/:]*') = $1`,
    [tenant],
  );
}
