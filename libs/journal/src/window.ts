import { planeTime } from '#concurrency';
import { Fault } from '#contracts';
import type { Sql } from '#event-store';
import { recordIdAt } from './record-id.ts';

const SCANNED_EVENTS_MAX = 100_000;
const EVENTS_MAX = 4_000;
const BYTES_MAX = 8 * 2 ** 20;

/** Sorts after every record id. */
export const JOURNAL_END = 'g';

/** Whole calls: those with a record id from `from` up to, but without, `to`. */
export interface Window {
  from: string;
  to: string;
}

/** An event's time in ISO form. It shows microseconds only if it has any, which none should. */
export const AT_SQL = `replace(
  to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'), '000Z', 'Z')`;

const END_SQL = `
  SELECT stream_id FROM (
    SELECT stream_id, row_number() OVER walk AS scanned,
      count(*) FILTER (WHERE tenant = $1) OVER walk AS events,
      sum(octet_length(payload)) FILTER (WHERE tenant = $1) OVER walk AS bytes
    FROM gateway.call_events WHERE stream_id >= $2
    WINDOW walk AS (ORDER BY stream_id ROWS UNBOUNDED PRECEDING)) AS walked
  WHERE stream_id > $2 AND (stream_id >= $3 OR scanned > $4 OR events > $5 OR bytes > $6) LIMIT 1`;

/** The start of a range that is quick to read, however big its calls and however rare the tenant. */
export async function firstWindow(sql: Sql, tenant: string, { from, to }: Window): Promise<Window> {
  const values = [tenant, from, to, SCANNED_EVENTS_MAX, EVENTS_MAX, BYTES_MAX];
  const [end] = await sql.query<{ stream_id: string }>(END_SQL, values);
  return { from, to: end && end.stream_id < to ? end.stream_id : to };
}

export async function* windowsOf(sql: Sql, tenant: string, range: Window): AsyncGenerator<Window> {
  for (let { from } = range; from < range.to;) {
    const window = await firstWindow(sql, tenant, { from, to: range.to });
    yield window;
    from = window.to;
  }
}

/** It ends now at the latest, so that a walk does not chase new calls for ever. */
export function rangeOf({ since, until }: { since?: string; until?: string }): Window {
  const fromMs = since === undefined ? 0 : timeOf('since', since);
  const toMs = until === undefined ? planeTime.nowMs() + 1 : timeOf('until', until);
  if (fromMs > toMs) throw new Fault('bad_request', 'since must lie before until, and before now.');
  return { from: recordIdAt(fromMs), to: recordIdAt(Math.min(toMs, planeTime.nowMs() + 1)) };
}

export function timeOf(name: string, text: string): number {
  const timeMs = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : NaN;
  if (Number.isNaN(timeMs)) throw new Fault('bad_request', `${name} must be a time in ISO form.`);
  return timeMs;
}

export const badPageToken = (): Fault =>
  new Fault('bad_request', 'page_token must be the next_page_token of the page before.');
