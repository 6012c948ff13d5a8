import { type Failure, Fault } from '#contracts';
import type { Database } from '#event-store';
import { type JournalReader, type Window, windowsOf } from '#journal';
import type { CallOutcomes } from '../../calls/call-outcomes.ts';

const ENDING_ROUNDS_MAX = 5;
const WINDOW_SIZE = { eventsMax: 50_000, bytesMax: 2 ** 30 };

const ERASED: Failure = {
  code: 'cancelled',
  message: "The call was cancelled, because its user's data was erased.",
};

const OPEN_SQL = `
  SELECT record_id FROM gateway.open_calls AS call
  WHERE tenant = $1 AND record_id < $3 AND $2 =
    (SELECT person FROM gateway.call_events WHERE stream_id = call.record_id AND version = 1)`;
const THEIRS = `tenant = $1 AND person = $2 AND stream_id >= $3 AND stream_id < $4
  AND payload IS NOT NULL`;
/** A pattern, since Postgres refuses to parse JSON that holds an escaped NUL. */
const SESSIONS_SQL = String.raw`
  SELECT DISTINCT substring(payload FROM '"session_key":("(?:[^"\\]|\\.)*")') AS json
  FROM gateway.call_events WHERE ${THEIRS} AND version = 1`;
const ERASE_SQL = `
  WITH erased AS (UPDATE gateway.call_events SET payload = NULL WHERE ${THEIRS} RETURNING 1)
  SELECT count(*) FROM erased`;

export interface Subject {
  tenant: string;
  userId: string;
  person: string;
  /** A record id. Later calls are left alone. */
  before: string;
}

/** Erases a person from the gateway's own tables. */
export class JournalEraser {
  constructor(
    private readonly database: Database,
    private readonly reader: JournalReader,
    private readonly outcomes: CallOutcomes,
  ) {}

  /** A held call would lose its arguments, and a running one would record a new result. */
  async endCalls({ tenant, person, before }: Subject, by: string): Promise<number> {
    const ended = new Set<string>();
    for (let round = 0; round < ENDING_ROUNDS_MAX; round += 1) {
      const values = [tenant, person, before];
      const open = await this.database.query<{ record_id: string }>(OPEN_SQL, values);
      if (open.length === 0) return ended.size;
      for (const { record_id } of open) {
        const record = await this.reader.load(record_id);
        if (!record || record.state.status === 'finished') continue;
        await this.outcomes.end(record, ERASED, { by });
        ended.add(record_id);
      }
    }
    throw new Fault('unavailable', "Some of the user's calls could not be ended.");
  }

  async erasePayloads(subject: Subject): Promise<number> {
    const { tenant, userId, before } = subject;
    // Rate limits count by session key or, for calls without one, by agent and user.
    await this.database.query(
      `DELETE FROM gateway.rate_windows
       WHERE starts_with(scope, $1) AND right(scope, length($2)) = $2`,
      [`${tenant}:`, `,${JSON.stringify(userId)}]`],
    );
    let count = 0;
    const all = { from: '', to: before };
    for await (const window of windowsOf(this.database, tenant, all, WINDOW_SIZE)) {
      count += await this.eraseWindow(subject, window);
    }
    return count;
  }

  private async eraseWindow({ tenant, person }: Subject, { from, to }: Window): Promise<number> {
    const values = [tenant, person, from, to];
    const sessions = await this.database.query<{ json: string | null }>(SESSIONS_SQL, values);
    if (sessions.length > 0) {
      const scopes = sessions.map(({ json }) => `${tenant}/${String(JSON.parse(json ?? '""'))}`);
      await this.database.query('DELETE FROM gateway.rate_windows WHERE scope = ANY($1)', [
        scopes.filter((scope) => !scope.includes('\0')),
      ]);
    }
    const [erased] = await this.database.query<{ count: number }>(ERASE_SQL, values);
    return erased?.count ?? 0;
  }
}
