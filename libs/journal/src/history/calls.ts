import { type CallDetail, type CallOpened, type CallSummary, type JsonObject } from '#contracts';
import type { Sql } from '#event-store';
import type { OpeningPayload } from '../call.decider.ts';
import type { CallRecord } from '../journal-reader.ts';
import { STATE_OF_OPEN_CALL } from '../open-calls.ts';
import { readPayload } from '../payload.ts';
import { startOfRecord } from '../record-id.ts';
import { scriptCallIdOf } from '../script-note.ts';
import type { Window } from '../window.ts';
import { outcomesNamed } from './outcomes.ts';
import { STRAGGLERS_SQL } from './tallies.ts';

const MATCHES = `($4::text[] IS NULL OR agent_id = ANY($4)) AND ($5::text IS NULL OR tool = $5)
  AND ($7::text[] IS NULL OR outcome = ANY($7))`;

const LINE = `stream_id AS record_id, agent_id, tool, 'finished' AS state, outcome, duration_ms, data`;

const FINISHED = `tenant = $1 AND outcome IS NOT NULL AND stream_id >= $2 AND stream_id < $3
  AND ($6::text IS NULL OR $6 = 'finished') AND ${MATCHES}`;

const SINCE_THE_MARK = `
  SELECT ${LINE} FROM gateway.call_events
  WHERE ${FINISHED} AND stream_id >= (SELECT up_to FROM gateway.tally_mark)
  ORDER BY stream_id DESC LIMIT $8`;

/** Reads only the stretches in which the tallies count a match, however rare matches are. */
const TALLIED = `
  SELECT line.* FROM (
    SELECT minute, min(first_id) AS first_id, max(last_id) AS last_id FROM gateway.call_counts
    WHERE tenant = $1 AND minute BETWEEN gateway.minute_of($2) AND gateway.minute_of($3)
      AND ($6 IS NULL OR $6 = 'finished') AND ${MATCHES}
    GROUP BY minute ORDER BY minute DESC LIMIT $8 + 1) AS stretch,
  LATERAL (
    SELECT ${LINE} FROM gateway.call_events
    WHERE ${FINISHED} AND stream_id BETWEEN first_id AND last_id
    ORDER BY stream_id DESC LIMIT $8) AS line
  ORDER BY minute DESC, record_id DESC LIMIT $8`;

/** A search for held calls is for what a person can rule on, and so finds no script behind one. */
const OPEN = `
  SELECT record_id, agent_id, data::json->>'tool', state, '', 0, data
  FROM gateway.open_calls AS call, LATERAL (SELECT ${STATE_OF_OPEN_CALL}) AS now(state),
    LATERAL (SELECT data FROM gateway.call_events
      WHERE stream_id = record_id AND version = 1 LIMIT 1) AS opening
  WHERE tenant = $1 AND record_id >= $2 AND record_id < $3
    AND ($4 IS NULL OR agent_id = ANY($4)) AND ($5 IS NULL OR data::json->>'tool' = $5)
    AND ($6 IS NULL OR $6 = state) AND $7 IS NULL
    AND ($6 IS DISTINCT FROM 'awaiting_approval' OR owner IS NULL)
  ORDER BY record_id DESC LIMIT $8`;

const LINES = `
  (${SINCE_THE_MARK})
  UNION (${TALLIED})
  UNION (SELECT ${LINE} FROM (${STRAGGLERS_SQL}) AS late WHERE ${FINISHED})
  UNION (${OPEN})
  ORDER BY record_id DESC LIMIT $8`;

/** Only a call's opening names its script, and the id of a script's call has a slash. */
const LIST_SQL = `
  SELECT record_id, agent_id, tool, state, outcome, duration_ms,
    CASE WHEN strpos(data, '/') = 0 THEN data ELSE (
      SELECT data FROM gateway.call_events WHERE stream_id = record_id AND version = 1) END AS data
  FROM (${LINES}) AS line ORDER BY record_id DESC`;

/** A refusal claims no call id, and an index of them would cost every flood. */
const REFUSAL_SEARCH_CALLS_MAX = 100_000;

const REFUSAL_SQL = `
  SELECT stream_id FROM (
    SELECT stream_id, version, data FROM gateway.call_events
    WHERE tenant = $1 AND outcome IS NOT NULL ORDER BY stream_id DESC LIMIT $3) AS recent
  WHERE version = 1 AND strpos(data, $2) > 0 LIMIT 1`;

const EVENTS_SQL = `
  SELECT version, type, at, data, CASE version WHEN 1 THEN payload END AS payload
  FROM gateway.call_events WHERE stream_id = $1 AND version <= $2 ORDER BY version`;

export interface CallSearch extends Window {
  tenant: string;
  agentIds?: string[];
  tool?: string;
  state?: string;
  /** An outcome, or the name of a group of them. */
  outcome?: string;
  countMax: number;
}

interface ListRow extends Omit<CallSummary, 'call_id' | 'started_at'> {
  data: string;
}

interface EventRow {
  version: number;
  type: string;
  at: Date;
  data: string;
  payload: string | null;
}

/** Newest first. */
export async function listCalls(sql: Sql, search: CallSearch): Promise<CallSummary[]> {
  const { tenant, from, to, agentIds, tool, state, outcome, countMax } = search;
  const outcomes = outcome && outcomesNamed(outcome);
  const values = [tenant, from, to, agentIds, tool, state, outcomes, countMax];
  return (await sql.query<ListRow>(LIST_SQL, values)).map(({ data, ...row }) => {
    const opened = JSON.parse(data) as CallOpened;
    return {
      ...row,
      call_id: opened.call_id,
      started_at: startOfRecord(row.record_id),
      script_call_id: scriptCallIdOf(opened),
    };
  });
}

/** The record id of the newest refusal of a call id, among the tenant's recent calls. */
export async function findRefusal(
  sql: Sql,
  tenant: string,
  callId: string,
): Promise<string | undefined> {
  const values = [tenant, `"call_id":${JSON.stringify(callId)}`, REFUSAL_SEARCH_CALLS_MAX];
  const [row] = await sql.query<{ stream_id: string }>(REFUSAL_SQL, values);
  return row?.stream_id;
}

/** The events that made the record, and what is left of the first one's payload. */
export async function historyOf(
  sql: Sql,
  { recordId, version }: CallRecord,
): Promise<{ events: CallDetail['events']; payload: Partial<OpeningPayload> }> {
  const rows = await sql.query<EventRow>(EVENTS_SQL, [recordId, version]);
  const [first] = rows;
  return {
    events: rows.map(({ type, at, data, ...row }) => ({
      version: row.version,
      type,
      at: at.toISOString(),
      data: JSON.parse(data) as JsonObject,
    })),
    payload: (first?.payload
      ? readPayload(first.payload, first.type)
      : {}) as Partial<OpeningPayload>,
  };
}
