import type { CallFinished } from '#contracts';
import type { EventRow } from '#event-store';
import { IS_SEALED } from '../call-outbox.ts';
import { erasedUntil } from '../erasure-log.ts';
import { timeOfRecord } from '../record-id.ts';
import { sealsBetweenSql } from './chain-store.ts';
import { type Inspection, report } from './inspection.ts';
import { AT_SQL, firstWindow, JOURNAL_END, type Window } from '../window.ts';
import { entryOf, eventKeyOf } from './seal.ts';

const ENTRIES_PER_STEP_MAX = 10_000;
const CLOSING_TYPES = ['call.finished', 'call.refused'];

/** A refusal has no duration. */
type Closing = Omit<CallFinished, 'duration_ms'> & { duration_ms?: number };

interface StoredEvent extends EventRow {
  payload_digest: string | null;
  agent_id: string | null;
  tool: string | null;
  outcome: string | null;
  duration_ms: number | null;
}

const EVENTS_SQL = `
  SELECT stream_id, version, tenant, type, ${AT_SQL} AS at, data, traceparent, person, digest,
    translate(encode(sha256(convert_to(payload, 'UTF8')), 'base64'), '+/=', '-_') AS payload_digest,
    agent_id, tool, outcome, duration_ms
  FROM gateway.call_events WHERE tenant = $1 AND stream_id >= $2 AND stream_id < $3`;
const ENTRIES_SQL = `
  SELECT entry COLLATE "C" AS entry
  FROM gateway.audit_seals, unnest(string_to_array(entries, E'\\n')) AS entry
  WHERE tenant = $1 AND ${sealsBetweenSql('$4::bigint', '$5::bigint')}
    AND entry COLLATE "C" >= $2 AND entry COLLATE "C" < $3 ORDER BY 1 LIMIT $6`;
const UNSEALED_SQL = `
  SELECT stream_id, version
  FROM gateway.call_events_outbox, unnest(stream_ids, versions) AS mark(stream_id, version)
  WHERE NOT ${IS_SEALED} AND stream_id = ANY($1)`;

const recordIdOf = (entry: string): string => entry.slice(0, entry.indexOf(' '));

/** Compares the next few calls with what the seals say of them. Returns where to go on. */
export async function checkRecords(inspection: Inspection, from: string): Promise<string> {
  const { sql, tenant, cipher, page } = inspection;
  const { entries, to } = await sealedEntries(
    inspection,
    await firstWindow(sql, tenant, { from, to: JOURNAL_END }),
  );
  const rows = await sql.query<StoredEvent>(EVENTS_SQL, [tenant, from, to]);
  const stored = new Map(rows.map((row) => [eventKeyOf(row), row]));
  const people = rows.flatMap((row) => (isErased(row) && row.person ? [row.person] : []));
  const erasures = await erasedUntil(sql, tenant, cipher, people);

  const strays = new Map(stored);
  for (const entry of entries) {
    const [recordId = '', version] = entry.split(' ');
    const key = `${recordId} ${version}`;
    const row = stored.get(key);
    strays.delete(key);
    if (!row) {
      report(page, 'removed', `Event ${version} is missing.`, recordId);
      continue;
    }
    const change = changeIn(row, entry, erasures);
    if (change) report(page, 'changed', `Event ${version}: ${change}`, recordId);
    else page.counts.verified += 1;
    if (!change && isErased(row)) page.counts.erased += 1;
  }
  await checkStrays(inspection, strays);
  return to;
}

/** Where many calls were removed, a window has too many entries, and is made smaller. */
async function sealedEntries(
  { sql, tenant }: Inspection,
  { from, to }: Window,
): Promise<{ entries: string[]; to: string }> {
  const fromMs = timeOfRecord(from) || 0;
  const toMs = timeOfRecord(to) >= fromMs ? timeOfRecord(to) : Number.MAX_SAFE_INTEGER;
  const values = [tenant, from, to, fromMs, toMs, ENTRIES_PER_STEP_MAX];
  const entries = (await sql.query<{ entry: string }>(ENTRIES_SQL, values)).map((row) => row.entry);
  const cut = recordIdOf(entries[ENTRIES_PER_STEP_MAX - 1] ?? '');
  if (cut <= from) return { entries, to };
  return { entries: entries.filter((entry) => entry < cut), to: cut };
}

/** An event that no seal names is either still in the outbox, or not ours. */
async function checkStrays(
  { sql, page }: Inspection,
  strays: Map<string, StoredEvent>,
): Promise<void> {
  if (strays.size === 0) return;
  const recordIds = [...strays.values()].map((row) => row.stream_id);
  for (const mark of await sql.query<EventRow>(UNSEALED_SQL, [recordIds])) {
    if (strays.delete(eventKeyOf(mark))) page.counts.unsealed += 1;
  }
  for (const { version, stream_id } of strays.values()) {
    report(page, 'inserted', `No seal names event ${version}.`, stream_id);
  }
}

const isErased = (row: StoredEvent): boolean => row.digest !== null && row.payload_digest === null;

function changeIn(
  row: StoredEvent,
  entry: string,
  erasures: Map<string, string>,
): string | undefined {
  if (entryOf(row) !== entry) return 'it is not as it was sealed.';
  if (!isListedTruly(row)) return 'the columns that list it differ from its data.';
  if (!isErased(row)) return row.payload_digest === row.digest ? undefined : 'its payload differs.';
  const isCovered = row.stream_id < (erasures.get(row.person ?? '') ?? '');
  return isCovered ? undefined : 'its payload is gone, and no erasure accounts for that.';
}

function isListedTruly(row: StoredEvent): boolean {
  const listed = [row.agent_id, row.tool, row.outcome, row.duration_ms];
  if (!CLOSING_TYPES.includes(row.type)) return listed.every((value) => value === null);
  const { agent_id, tool, outcome, duration_ms = 0 } = JSON.parse(row.data) as Closing;
  // Postgres is sent UTF-8, in which a lone surrogate becomes a replacement character.
  const texts = [agent_id, tool, outcome].map((text) => Buffer.from(text).toString());
  return [...texts, duration_ms].every((value, index) => value === listed[index]);
}
