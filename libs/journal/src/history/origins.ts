import { parseMessage } from '#contracts';
import type { Sql } from '#event-store';
import type { OpeningPayload } from '../call.decider.ts';

const openingsSql = (text: string): string => `
  SELECT id, text FROM unnest($2::text[]) AS id, LATERAL (
    SELECT ${text} AS text FROM gateway.call_events
    WHERE stream_id = id COLLATE "C" AND version = 1 AND tenant = $1 AND payload IS NOT NULL LIMIT 1) AS opening`;

/** The caller comes before the arguments, so of a large payload only the start is unpacked. */
const CALLERS_SQL = openingsSql(`split_part(
  CASE WHEN strpos(left(payload, 4096), ',"args":') > 0 THEN left(payload, 4096) ELSE payload END,
  ',"args":', 1)`);
const PAYLOADS_SQL = openingsSql('payload');

const SESSION_KEY = /"session_key":("(?:[^"\\]|\\.)*")/;
const USER_ID = /"user_id":("(?:[^"\\]|\\.)*")/;

interface Row {
  id: string;
  text: string;
}

export interface Origin {
  session_key: string;
  user_id: string;
}

/** The session and user of each call, by record id. Calls that were erased are left out. */
export async function originsOf(
  sql: Sql,
  tenant: string,
  recordIds: string[],
): Promise<Map<string, Origin>> {
  const rows = await sql.query<Row>(CALLERS_SQL, [tenant, recordIds]);
  return new Map(
    rows.map(({ id, text }) => {
      const read = (field: RegExp): string => JSON.parse(field.exec(text)?.[1] ?? '""') as string;
      return [id, { session_key: read(SESSION_KEY), user_id: read(USER_ID) }];
    }),
  );
}

/** The scrubbed arguments of each call, by record id. */
export async function argumentsOf(
  sql: Sql,
  tenant: string,
  recordIds: string[],
): Promise<Map<string, unknown>> {
  const rows = await sql.query<Row>(PAYLOADS_SQL, [tenant, recordIds]);
  return new Map(rows.map(({ id, text }) => [id, (parseMessage(text) as OpeningPayload).args]));
}
