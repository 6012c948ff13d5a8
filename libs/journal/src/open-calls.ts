import type { Progress, Question } from '#contracts';
import { type Database, textArray, type Transaction } from '#event-store';
import type { Subject } from './erasure.ts';

const SWEEP_SIZE_MAX = 500;

/** A suspended script is in no process. Its owner is this, and then the record that it waits for. */
export const AWAITING = 'call:';

/** These take a row of `open_calls` that is named `call`. */
const IS_SUSPENDED = `starts_with(call.owner, '${AWAITING}')`;

/** Reads the open call that a suspended script waits for, or else the call's own row. */
export const ofAwaited = (value: string): string => `(
  SELECT ${value} FROM gateway.open_calls AS awaited WHERE awaited.record_id = CASE
    WHEN ${IS_SUSPENDED} THEN substr(call.owner, ${AWAITING.length + 1}) ELSE call.record_id END)`;

export const STATE_OF_OPEN_CALL = `coalesce(${ofAwaited(`CASE
  WHEN owner IS NULL THEN 'awaiting_approval' WHEN input_id IS NOT NULL THEN 'awaiting_input' END`)},
  'running')`;

const AMONG_SQL = `
  SELECT record_id, CASE WHEN ${IS_SUSPENDED}
    THEN ${ofAwaited('CASE WHEN owner IS NULL THEN record_id ELSE input_id END')}
    ELSE input_id END AS need
  FROM gateway.open_calls AS call WHERE record_id = ANY($1::text[])`;

/** The events that say who has a call. */
const IS_HANDOVER = `(type <> 'call.noted'
  OR data::json->>'note' IN ('script_suspended', 'script_resumed'))`;

export interface CallSelection {
  tenant: string;
  agentId?: string;
  runIds?: string[];
}

/** The projection of the calls that have no outcome yet. */
export class OpenCalls {
  constructor(private readonly database: Database) {}

  /**
   * Those of the given calls that are still open, each with what it has come to need of a person:
   * the id of a question, or the record of a script's held call.
   */
  async among(recordIds: string[]): Promise<Map<string, string | undefined>> {
    const rows = await this.database.query<{ record_id: string; need: string | null }>(AMONG_SQL, [
      textArray(recordIds),
    ]);
    return new Map(rows.map(({ record_id, need }) => [record_id, need ?? undefined]));
  }

  /** Undefined for a call that has ended, and null for one that is held. */
  async ownerOf(recordId: string): Promise<string | null | undefined> {
    const sql = 'SELECT owner FROM gateway.open_calls WHERE record_id = $1';
    return (await this.database.query<{ owner: string | null }>(sql, [recordId]))[0]?.owner;
  }

  matching({ tenant, agentId, runIds }: CallSelection): Promise<string[]> {
    return this.recordIds(
      `SELECT record_id FROM gateway.open_calls WHERE tenant = $1
         AND agent_id = coalesce($2, agent_id) AND ($3::text[] IS NULL OR run_id = ANY($3))`,
      [tenant, agentId, runIds],
    );
  }

  ofPerson({ tenant, person, before }: Subject): Promise<string[]> {
    return this.recordIds(
      `SELECT record_id FROM gateway.open_calls AS call
       WHERE tenant = $1 AND record_id < $3 AND $2 =
         (SELECT person FROM gateway.call_events WHERE stream_id = call.record_id AND version = 1)`,
      [tenant, person, before],
    );
  }

  /** The runs that have an open call. */
  runs(): Promise<{ tenant: string; run_id: string }[]> {
    return this.database.query(
      `SELECT DISTINCT tenant, run_id FROM gateway.open_calls WHERE run_id <> ''`,
    );
  }

  /**
   * Held calls that have expired, scripts whose wait is over, and running calls that are long
   * overdue or have a dead owner.
   */
  abandoned(
    overdueMs: number,
    trustLeases: boolean,
  ): Promise<{ record_id: string; version: number }[]> {
    return this.database.query(
      `SELECT record_id, version FROM gateway.open_calls AS call WHERE CASE
         WHEN owner IS NULL THEN deadline < now()
         WHEN ${IS_SUSPENDED} THEN ${ofAwaited('true')} IS NULL
         ELSE $2 AND (deadline < now() - $1 * interval '1 ms' OR NOT EXISTS (
           SELECT FROM gateway.owners WHERE id = call.owner AND expires_at > now()))
       END LIMIT $3`,
      [overdueMs, trustLeases, SWEEP_SIZE_MAX],
    );
  }

  async heldByTenant(): Promise<{ tenant: string; count: number }[]> {
    return this.database.query(
      'SELECT tenant, count(*) FROM gateway.open_calls WHERE owner IS NULL GROUP BY tenant',
    );
  }

  /** Progress is no event: only the latest matters, and only while the call is open. */
  async saveProgress(recordId: string, progress: Progress): Promise<void> {
    const sql = 'UPDATE gateway.open_calls SET progress = $2 WHERE record_id = $1';
    await this.database.query(sql, [recordId, JSON.stringify(progress)]);
  }

  async saveQuestion(recordId: string, question: Question | undefined): Promise<void> {
    await this.database.query(
      'UPDATE gateway.open_calls SET input_id = $2, question = $3 WHERE record_id = $1',
      [recordId, question?.input_id, question && JSON.stringify(question)],
    );
  }

  private async recordIds(sql: string, values: unknown[]): Promise<string[]> {
    const rows = await this.database.query<{ record_id: string }>(sql, values);
    return rows.map(({ record_id }) => record_id);
  }
}

/** Fills the journal's two projections again from its events. Calls wait meanwhile. */
export async function rebuildCallProjections(tx: Transaction): Promise<void> {
  await tx.query(`
    SET LOCAL statement_timeout = 0;
    LOCK TABLE gateway.call_ids, gateway.open_calls, gateway.call_events IN EXCLUSIVE MODE;
    DELETE FROM gateway.call_ids;
    DELETE FROM gateway.open_calls;
    INSERT INTO gateway.call_ids
    SELECT DISTINCT ON (1, 2) tenant, data::json->>'call_id', stream_id FROM gateway.call_events
    WHERE type IN ('call.started', 'call.held') ORDER BY 1, 2, 3 DESC;
    INSERT INTO gateway.open_calls
    SELECT stream_id, max(version), min(tenant),
      min(data::json->>'agent_id') FILTER (WHERE version = 1),
      min(nullif(data::json->>'run_id', '')) FILTER (WHERE version = 1),
      (array_agg(data::json->>'owner' ORDER BY version DESC) FILTER (WHERE ${IS_HANDOVER}))[1],
      (array_agg(data::json->>'deadline' ORDER BY version DESC)
        FILTER (WHERE ${IS_HANDOVER} AND data::json->>'deadline' IS NOT NULL))[1]::timestamptz
    FROM gateway.call_events GROUP BY stream_id HAVING count(outcome) = 0`);
}
