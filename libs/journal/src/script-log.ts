import type { CallOpened, CallResult, CallSummary } from '#contracts';
import type { Database } from '#event-store';
import type { OpeningPayload } from './call.decider.ts';
import { type CallStream, fromRow } from './event-row.ts';
import type { JournalWriter } from './journal-writer.ts';
import { AWAITING, STATE_OF_OPEN_CALL } from './open-calls.ts';
import { startOfRecord } from './record-id.ts';
import type { ScriptNote } from './script-note.ts';

const EVENTS_SQL = `
  SELECT type, data, payload FROM gateway.call_events WHERE stream_id = $1 ORDER BY version`;

/** '0' is the character after '/'. */
const INNER_CALLS_SQL = `
  SELECT ids.record_id, opening.data, ending.outcome, ending.duration_ms,
    (SELECT ${STATE_OF_OPEN_CALL} FROM gateway.open_calls AS call
      WHERE call.record_id = ids.record_id) AS state
  FROM gateway.call_ids AS ids,
    LATERAL (SELECT data FROM gateway.call_events
      WHERE stream_id = ids.record_id AND version = 1 LIMIT 1) AS opening,
    LATERAL (SELECT outcome, duration_ms FROM gateway.call_events
      WHERE stream_id = ids.record_id ORDER BY version DESC LIMIT 1) AS ending
  WHERE ids.tenant = $1 AND ids.call_id > $2 || '/' AND ids.call_id < $2 || '0'
    AND strpos(opening.data, $3) > 0`;

interface InnerCallRow {
  record_id: string;
  data: string;
  outcome: string | null;
  duration_ms: number | null;
  state: string | null;
}

/** What a script was told that the records of its calls do not hold. */
export interface ScriptHistory {
  /** Missing once it has been erased. */
  opening?: OpeningPayload;
  /** The time that it read, by the number of answers that it had had. */
  times: Map<number, number>;
  /** By the number of the call. A refusal claims no id, and may not be given again. */
  refusals: Map<number, { fingerprint: string; result?: CallResult }>;
  /** Of its time limit, when it was last suspended. */
  spentMs: number;
  /** Since when it has waited for a call that needed no person. */
  waitingSinceMs?: number;
  /** How often it was taken from a gateway that was lost. */
  takeovers: number;
}

export const newScriptHistory = (): ScriptHistory => ({
  times: new Map(),
  refusals: new Map(),
  spentMs: 0,
  takeovers: 0,
});

/** A script's notes lie in its own call's stream, so they are sealed, erased and pruned with it. */
export class ScriptLog {
  constructor(
    private readonly database: Database,
    private readonly writer: JournalWriter,
  ) {}

  async historyOf({ recordId }: CallStream): Promise<ScriptHistory> {
    const history = newScriptHistory();
    let isSuspended = false;
    type Row = Parameters<typeof fromRow>[0];
    for (const row of await this.database.query<Row>(EVENTS_SQL, [recordId])) {
      const event = fromRow(row);
      if (event.type === 'started' || event.type === 'held') history.opening = event.payload;
      if (event.type !== 'noted') continue;
      const { data, payload } = event as ScriptNote;
      if (data.note === 'script_read_clock') history.times.set(data.turn, data.now_ms);
      if (data.note === 'script_call_refused') {
        const { fingerprint } = data;
        history.refusals.set(data.number, { fingerprint, result: payload?.result });
      }
      if (data.note === 'script_suspended') {
        isSuspended = true;
        history.spentMs = data.spent_ms;
        history.waitingSinceMs = data.counts_from_ms;
      }
      if (data.note === 'script_resumed') {
        if (!isSuspended) history.takeovers += 1;
        isSuspended = false;
        history.waitingSinceMs = undefined;
        history.spentMs = data.spent_ms;
      }
    }
    return history;
  }

  /** False if the script has ended, or `owner` no longer has it. */
  append(stream: CallStream, note: ScriptNote, owner: string): Promise<boolean> {
    return this.writer.noteScript(stream, note, { owner });
  }

  /** The calls of a script that were accepted, in its order. */
  async callsOf({ tenant, recordId }: CallStream, callId: string): Promise<CallSummary[]> {
    const rows = await this.database.query<InnerCallRow>(INNER_CALLS_SQL, [
      tenant,
      callId,
      `"script_record_id":"${recordId}"`,
    ]);
    const calls = rows.map(({ record_id, data, outcome, duration_ms, state }): CallSummary => {
      const { call_id, agent_id, tool } = JSON.parse(data) as CallOpened;
      return {
        record_id,
        call_id,
        started_at: startOfRecord(record_id),
        agent_id,
        tool,
        state: state ?? 'finished',
        outcome: outcome ?? '',
        duration_ms: duration_ms ?? 0,
        script_call_id: callId,
      };
    });
    const numberOf = ({ call_id }: CallSummary): number => Number(call_id.slice(callId.length + 1));
    return calls.sort((one, other) => numberOf(one) - numberOf(other));
  }
}

/** The owner of a script that is due again once the call has ended, or at once if none is given. */
export const ownerAwaiting = (recordId = ''): string => AWAITING + recordId;
