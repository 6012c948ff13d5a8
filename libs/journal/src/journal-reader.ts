import { Batcher } from '#concurrency';
import type { Approval, Caller, CallOpened, Progress, Question } from '#contracts';
import { type Database, textArray } from '#event-store';
import { type CallState, evolve } from './call.decider.ts';
import { type CallStream, fromRow } from './event-row.ts';
import { AWAITING, ofAwaited } from './open-calls.ts';
import type { ScriptNote } from './script-note.ts';

/** Each may bring a result of 900 KiB with it. */
const LOOKUPS_PER_QUERY_MAX = 64;
const LOOKUPS_WAITING_MAX = 20_000;
/** One query takes all that wait, so that in a flood a refusal waits for two at most. */
const PROBES_WAITING_MAX = 4_096;

/** A call as its events tell it. */
export interface CallRecord extends CallStream {
  opened: CallOpened;
  state: CallState;
  version: number;
  /** The process that last took the call. */
  owner?: string;
  approved?: { by: string; atMs: number };
  /** Who rejected or cancelled it. */
  endedBy?: string;
  progress?: Progress;
  question?: Question;
  /** Who made a call that was held, until that is erased. */
  heldFor?: Caller;
  /** What a suspended script waits for. That call's progress and question count as the script's. */
  awaited?: { callId?: string; recordId: string; approval?: Approval };
}

interface Row {
  place: number;
  stream_id: string;
  version: number;
  tenant: string;
  type: string;
  data: string;
  traceparent: string | null;
  person: string | null;
  payload: string | null;
  approved_at: Date | null;
  progress: string | null;
  question: string | null;
  is_held: boolean | null;
}

/** `asked` has `place` and `record_id`. The arguments of a started call are left behind. */
const eventsOf = (asked: string): string => `
  SELECT asked.place, event.*, open.*
  FROM (${asked}) AS asked LEFT JOIN LATERAL (
    SELECT ${ofAwaited('progress')} AS progress, ${ofAwaited('question')} AS question,
      ${ofAwaited('owner IS NULL')} AS is_held
    FROM gateway.open_calls AS call WHERE record_id = asked.record_id LIMIT 1) AS open ON true,
  LATERAL (
    SELECT stream_id, version, tenant, type, data, traceparent, person,
      CASE WHEN type <> 'call.started' THEN payload END AS payload,
      CASE WHEN type = 'call.approved' THEN at END AS approved_at
    FROM gateway.call_events WHERE stream_id = asked.record_id ORDER BY version) AS event
  ORDER BY asked.place, event.version`;

const BY_CALL_ID = eventsOf(`
  SELECT place, (SELECT record_id FROM gateway.call_ids AS ids
    WHERE ids.tenant = wanted.tenant AND ids.call_id = wanted.call_id) AS record_id
  FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS wanted(tenant, call_id, place) OFFSET 0`);
const BY_RECORD_ID = eventsOf(
  'SELECT * FROM unnest($1::text[]) WITH ORDINALITY AS wanted(record_id, place)',
);

const KNOWN_PLACES = `
  SELECT place FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS wanted(tenant, call_id, place)
  WHERE (SELECT true FROM gateway.call_ids AS ids
    WHERE ids.tenant = wanted.tenant AND ids.call_id = wanted.call_id)`;

const columnsOf = (keys: string[][]): Buffer[] | undefined =>
  keys[0]?.map((_part, index) => textArray(keys.map((key) => key[index] ?? null)));

/** Looks up single calls. Concurrent look-ups share a query. */
export class JournalReader {
  private readonly byCallId = this.batcher(BY_CALL_ID);
  private readonly byRecordId = this.batcher(BY_RECORD_ID);
  private readonly probes = new Batcher<string[], boolean>({
    name: 'checking call ids',
    batchSizeMax: PROBES_WAITING_MAX,
    queueSizeMax: PROBES_WAITING_MAX,
    flush: async (keys) => {
      const known = await this.database.query<{ place: number }>(KNOWN_PLACES, columnsOf(keys));
      const places = new Set(known.map(({ place }) => place));
      return keys.map((_key, index) => places.has(index + 1));
    },
  });

  constructor(private readonly database: Database) {}

  find(tenant: string, callId: string): Promise<CallRecord | undefined> {
    return this.byCallId.submit([tenant, callId]);
  }

  /** As `find`, and much cheaper for an id that is new. */
  async findUnlikely(tenant: string, callId: string): Promise<CallRecord | undefined> {
    return (await this.probes.submit([tenant, callId])) ? this.find(tenant, callId) : undefined;
  }

  load(recordId: string): Promise<CallRecord | undefined> {
    return this.byRecordId.submit([recordId]);
  }

  private batcher(sql: string): Batcher<string[], CallRecord | undefined> {
    return new Batcher({
      name: 'looking up calls',
      batchSizeMax: LOOKUPS_PER_QUERY_MAX,
      queueSizeMax: LOOKUPS_WAITING_MAX,
      flush: async (keys) => {
        const records = Array.from<CallRecord | undefined>({ length: keys.length });
        for (const row of await this.database.query<Row>(sql, columnsOf(keys))) {
          records[row.place - 1] = fold(records[row.place - 1], row);
        }
        return records;
      },
    });
  }
}

function fold(before: CallRecord | undefined, row: Row): CallRecord {
  const event = fromRow(row);
  const record: CallRecord = {
    recordId: row.stream_id,
    tenant: row.tenant,
    person: row.person ?? '',
    traceparent: row.traceparent ?? '',
    opened: before?.opened ?? (event.data as CallOpened),
    state: evolve(before?.state ?? { status: 'running' }, event),
    version: row.version,
    owner: event.type === 'started' || event.type === 'approved' ? event.data.owner : before?.owner,
    approved:
      event.type === 'approved'
        ? { by: event.data.by, atMs: Number(row.approved_at) }
        : before?.approved,
    endedBy: event.type === 'finished' ? event.data.by : undefined,
    progress: row.progress ? (JSON.parse(row.progress) as Progress) : undefined,
    question: row.question ? (JSON.parse(row.question) as Question) : undefined,
    heldFor: event.type === 'held' ? event.payload?.caller : before?.heldFor,
  };
  const { data, payload } = event as ScriptNote;
  if (data.note === 'script_resumed') record.owner = data.owner;
  if (data.note !== 'script_suspended') return record;
  const approval = row.is_held ? payload?.approval : undefined;
  const awaited = { callId: data.waits_for, recordId: data.owner.slice(AWAITING.length), approval };
  return { ...record, owner: undefined, awaited, heldFor: payload?.caller ?? record.heldFor };
}
