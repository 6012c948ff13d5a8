import type { Sql } from '#event-store';
import { firstWindow, type Window } from '../window.ts';

const CALLS_COUNTED_MAX = 10_000_000;

/** A call's first event, left as text for a reader that parses at its own pace. */
export interface StoredOpening {
  recordId: string;
  data: string;
  /** Null once it has been erased. */
  payload: string | null;
}

export interface Openings {
  openings: StoredOpening[];
  /** Where to go on. */
  to: string;
}

const OPENINGS_SQL = `
  SELECT stream_id AS "recordId", data, payload FROM gateway.call_events
  WHERE tenant = $1 AND stream_id >= $2 AND stream_id < $3 AND version = 1 ORDER BY stream_id`;
const COUNT_SQL = `
  SELECT count(*) FROM (
    SELECT FROM gateway.call_events
    WHERE tenant = $1 AND stream_id >= $2 AND stream_id < $3 AND outcome IS NOT NULL LIMIT $4) AS call`;

/** The first few of a tenant's calls in the range, oldest first. */
export async function firstOpenings(sql: Sql, tenant: string, range: Window): Promise<Openings> {
  const { from, to } = await firstWindow(sql, tenant, range);
  return { to, openings: await sql.query<StoredOpening>(OPENINGS_SQL, [tenant, from, to]) };
}

export async function countFinished(
  sql: Sql,
  tenant: string,
  { from, to }: Window,
): Promise<number> {
  const [row] = await sql.query<{ count: number }>(COUNT_SQL, [
    tenant,
    from,
    to,
    CALLS_COUNTED_MAX,
  ]);
  return row?.count ?? 0;
}
