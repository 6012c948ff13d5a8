import { Batcher, planeTime } from '#concurrency';
import type {
  CallApproved,
  CallFinished,
  CallOpened,
  CallResult,
  FileChanges,
  JsonObject,
} from '#contracts';
import { type Column, type Database, type EventRow, textArray } from '#event-store';
import type { CallEvent, OpeningPayload } from './call.decider.ts';
import type { CallRelay } from './call-relay.ts';
import { type CallStream, payloadSizeOf, toColumns, toEventRow } from './event-row.ts';
import { excerptOfOpening, excerptOfResult } from './excerpt.ts';
import type { JournalQuota } from './journal-quota.ts';
import type { ScriptNote } from './script-note.ts';

const BATCH_SIZE_MAX = 128;
/** Below this, the fixed cost of a commit outweighs what overlapping gains. */
const SPLIT_ABOVE = 32;
const BATCH_BYTES_MAX = 8 * 2 ** 20;
const QUEUE_SIZE_MAX = 20_000;
const TENANT_COLUMN = 1;
const PAYLOAD_COLUMN = 8;
/** What an event takes besides its payload: its row, its indexes and its seal. */
const EVENT_BYTES = 1_000;

/** Of an outcome's row, those that its opening's row does not hold too. */
const ENDING_COLUMNS = [3, 4, 7, 8, 10, 11, 12];

const storedBytesOf = (row: Column): number =>
  EVENT_BYTES + Buffer.byteLength(row[PAYLOAD_COLUMN] ?? '');

export interface RateLimits {
  session: string;
  perSession: number;
  perTenant: number;
}

/** Why a call was not opened: its id is known, or a limit is reached. */
export interface Obstacle {
  obstacle: 'known' | 'session' | 'tenant';
  retry_after_ms: number;
}

export interface Ending {
  data: CallFinished;
  result: CallResult;
  changes?: FileChanges;
}

/** The rows of a call's first event, and of its outcome if it has one already. */
type Opening = [Column] | [Column, Column];

type Refusal = Obstacle & { place: number };

type Written = [place: number, version: number][];

const placeholders = (count: number): string =>
  Array.from({ length: count }, (_, index) => `$${index + 1}::text[]`).join(', ');

const OPEN_SQL = `SELECT * FROM gateway.open_call_batch(${placeholders(24)})`;
const CLOSE_SQL = `SELECT gateway.close_call_batch(${placeholders(14)}) AS written`;
const REFUSE_SQL = `
  WITH appended AS (
    INSERT INTO gateway.call_events
    SELECT id, 1, tenant, type, at::timestamptz, data, trace, person, digest, payload, agent, tool, outcome, 0
    FROM unnest(${placeholders(12)})
      AS asked(id, tenant, type, at, data, trace, person, digest, payload, agent, tool, outcome)
    RETURNING stream_id)
  INSERT INTO gateway.call_events_outbox (stream_ids, versions)
  SELECT array_agg(stream_id), array_agg(1) FROM appended`;
const ADVANCE_SQL = `
  WITH advanced AS (
    UPDATE gateway.open_calls
    SET version = version + 1, owner = coalesce($11, owner), deadline = coalesce($12, deadline)
    WHERE record_id = $1 AND version = coalesce($10, version)
      AND ($13::text IS NULL OR owner = $13) RETURNING version
  ), appended AS (
    INSERT INTO gateway.call_events SELECT $1, version, $2, $3, $4, $5, $6, $7, $8, $9 FROM advanced)
  INSERT INTO gateway.call_events_outbox (stream_ids, versions)
  SELECT ARRAY[$1], ARRAY[version] FROM advanced RETURNING versions[1] AS version`;

/** Appends to calls' streams. Concurrent calls share a commit, and each resolves only after it. */
export class JournalWriter {
  private readonly openings = batcher('opening calls', sizeOfOpening, async (calls) => {
    const columns = [
      ...columnsOf(calls.map(([start]) => start)),
      ...ENDING_COLUMNS.map((column) => textArray(calls.map(([, end]) => end?.[column] ?? null))),
    ];
    const refused = await this.database.query<Refusal>(OPEN_SQL, columns, 'open_calls');
    const answers = calls.map((): Obstacle | undefined => undefined);
    for (const obstacle of refused) answers[obstacle.place - 1] = obstacle;
    const events: EventRow[] = [];
    calls.forEach((rows, index) => {
      if (answers[index]) return;
      this.count(rows);
      events.push(...rows.map((row, place) => toEventRow(row, place + 1)));
    });
    this.relay.wake(events);
    return answers;
  });
  private readonly closings = batcher('recording outcomes', payloadSizeOf, async (rows) => {
    const [reply] = await this.commit<{ written: Written }>(CLOSE_SQL, rows, 'close_calls');
    const versions = new Map(reply?.written);
    this.count(rows);
    this.relay.wake(
      [...versions].map(([place, version]) => toEventRow(rows[place - 1] ?? [], version)),
    );
    return rows.map((_row, index) => versions.has(index + 1));
  });
  private readonly refusals = batcher<Column, void>(
    'recording refusals',
    payloadSizeOf,
    async (rows) => {
      await this.commit(REFUSE_SQL, rows, 'refuse_calls');
      this.count(rows);
      this.relay.wake(rows.map((row) => toEventRow(row, 1)));
      return [];
    },
  );

  constructor(
    private readonly database: Database,
    private readonly relay: CallRelay,
    private readonly quota: JournalQuota,
  ) {}

  /**
   * Claims the call id, counts the call against its limits and records it, all or nothing. With
   * `ending`, the call has run, and its outcome is part of the commit.
   */
  open(
    stream: CallStream,
    event: { type: 'started' | 'held'; data: CallOpened; payload: OpeningPayload },
    { session, perSession, perTenant }: RateLimits,
    ending?: Ending,
  ): Promise<Obstacle | undefined> {
    const { call_id, agent_id, run_id, owner = null, deadline = null } = event.data;
    const startMs = planeTime.nowMs() - (ending?.data.duration_ms ?? 0);
    const row = toColumns(stream, stream.keepsExcerpts ? excerptOfOpening(event) : event, startMs);
    row.push(call_id, agent_id, run_id || null, owner, deadline);
    row.push(session, String(perSession), String(perTenant));
    return this.openings.submit(ending ? [row, rowOfEnding(stream, ending)] : [row]);
  }

  /** Returns whether this became the call's outcome. The first one committed is. */
  close(
    stream: CallStream,
    data: CallFinished,
    result: CallResult,
    expectedVersion?: number,
    changes?: FileChanges,
  ): Promise<boolean> {
    const row = rowOfEnding(stream, { data, result, changes });
    row.push(expectedVersion?.toString() ?? null);
    return this.closings.submit(row);
  }

  /** A refusal is a whole stream of one event, of bounded size, and claims no call id. */
  refuse(stream: CallStream, data: CallOpened, payload: OpeningPayload): Promise<void> {
    const row = toColumns(stream, excerptOfOpening({ type: 'refused' as const, data, payload }));
    row.push(data.agent_id, data.tool, data.outcome ?? null);
    return this.refusals.submit(row);
  }

  /** Gives a held call an owner. Returns false if it has moved on, so that one approval wins. */
  approve(stream: CallStream, data: CallApproved, expectedVersion: number): Promise<boolean> {
    return this.advance(stream, { type: 'approved', data }, [
      expectedVersion,
      data.owner,
      data.deadline,
      null,
    ]);
  }

  /** Returns false if the call has ended. */
  note(stream: CallStream, callId: string, note: string, details: JsonObject): Promise<boolean> {
    const data = { ...details, call_id: callId, note };
    return this.advance(stream, { type: 'noted', data }, [null, null, null, null]);
  }

  /** Returns false if the script has ended, or is not at that version or with that owner. */
  noteScript(
    stream: CallStream,
    note: ScriptNote,
    expected: { version?: number; owner?: string },
  ): Promise<boolean> {
    const { owner, deadline } = note.data as Partial<CallApproved>;
    this.count([toColumns(stream, note)]);
    return this.advance(stream, note, [expected.version, owner, deadline, expected.owner]);
  }

  private async advance(stream: CallStream, event: CallEvent, more: unknown[]): Promise<boolean> {
    const columns = toColumns(stream, event);
    const rows = await this.database.query<{ version: number }>(ADVANCE_SQL, [...columns, ...more]);
    this.relay.wake(rows.map(({ version }) => toEventRow(columns, version)));
    return rows.length > 0;
  }

  private count(rows: Column[]): void {
    for (const row of rows) this.quota.add(row[TENANT_COLUMN] ?? '', storedBytesOf(row));
  }

  private commit<Row = never>(sql: string, rows: Column[], name: string): Promise<Row[]> {
    return this.database.query<Row>(sql, columnsOf(rows), name);
  }
}

const columnsOf = (rows: Column[]): Buffer[] =>
  (rows[0] ?? []).map((_value, index) => textArray(rows.map((row) => row[index] ?? null)));

function rowOfEnding(stream: CallStream, { data, result, changes }: Ending): (string | null)[] {
  const payload = { result: stream.keepsExcerpts ? excerptOfResult(result) : result, changes };
  const row = toColumns(stream, { type: 'finished', data, payload });
  row.push(data.agent_id, data.tool, data.outcome, String(data.duration_ms));
  return row;
}

function sizeOfOpening([start, end = []]: Opening): number {
  return payloadSizeOf(start) + payloadSizeOf(end);
}

function batcher<Item, Answer>(
  name: string,
  sizeOf: (item: Item) => number,
  flush: (items: Item[]) => Promise<Answer[]>,
): Batcher<Item, Answer> {
  return new Batcher({
    name,
    batchSizeMax: BATCH_SIZE_MAX,
    splitAbove: SPLIT_ABOVE,
    queueSizeMax: QUEUE_SIZE_MAX,
    bytes: { of: sizeOf, max: BATCH_BYTES_MAX },
    flush,
  });
}
