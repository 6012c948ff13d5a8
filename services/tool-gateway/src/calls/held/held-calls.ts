import type { CallResult } from '#contracts';
import type { Database } from '#event-store';
import type { CallRecord, CallStream } from '#journal';
import type { Access } from '../access.ts';
import type { Admitted } from '../attempt.ts';
import type { OwnedCall } from '../live-call.ts';
import { isScriptTool } from '../scripts/script-name.ts';

export interface HeldCall {
  tenant: string;
  call_id: string;
  fingerprint: string;
  by_content: boolean;
  is_told: boolean;
  has_ended: boolean;
  age_ms: number;
}

const ENTER = 'INSERT INTO gateway.held_calls AS held VALUES ($1, $2, $3, $4)';
const THE_CALL = 'tenant = $1 AND call_id = $2';

/** The calls that were held, and whose callers have yet to learn how they ended. */
export class HeldCalls {
  constructor(private readonly database: Database) {}

  /**
   * Comes before the call is recorded. A request that is sent again takes the first one's id.
   * Undefined where there is nothing to do, as for a script's call, whose outcome is the script's.
   */
  identify(attempt: Admitted): Promise<Admitted> | undefined {
    if (attempt.script) return undefined;
    if (attempt.decision.verdict === 'ask') return this.enter(attempt);
    const mayBeHeld = attempt.access.client?.repeatsByContent && isScriptTool(attempt.tool);
    return mayBeHeld ? this.recall(attempt) : undefined;
  }

  /** For a script that has come to a held call. */
  async enterScript({ access, callId, fingerprint }: OwnedCall): Promise<void> {
    const values = [access.tenant, callId, fingerprint];
    const enter = `${ENTER} ON CONFLICT DO NOTHING RETURNING 1`;
    // Of two twins that were sent at once, only one can be found by its content.
    const isEntered =
      access.client?.repeatsByContent &&
      (await this.database.query(enter, [...values, true])).length > 0;
    if (!isEntered) await this.database.query(enter, [...values, false]);
  }

  private async recall(attempt: Admitted): Promise<Admitted> {
    const [row] = await this.database.query<{ call_id: string }>(
      'SELECT call_id FROM gateway.held_calls WHERE tenant = $1 AND fingerprint = $2 AND by_content',
      [attempt.access.tenant, attempt.fingerprint],
    );
    return row ? { ...attempt, callId: row.call_id, named: true } : attempt;
  }

  private async enter(attempt: Admitted): Promise<Admitted> {
    const { access, callId, fingerprint } = attempt;
    const byContent = access.client?.repeatsByContent ?? false;
    const onConflict = byContent
      ? '(tenant, fingerprint) WHERE by_content DO UPDATE SET call_id = held.call_id'
      : 'DO NOTHING';
    const [row] = await this.database.query<{ call_id: string }>(
      `${ENTER} ON CONFLICT ${onConflict} RETURNING call_id`,
      [access.tenant, callId, fingerprint, byContent],
    );
    return byContent && row ? { ...attempt, callId: row.call_id, named: true } : attempt;
  }

  /** Notes an outcome that goes to the key that asked. `/mcp` does so itself, if its client is still there. */
  async handOver(
    result: CallResult,
    { tenant, opened, heldFor }: CallStream & Partial<CallRecord>,
    { principal, client }: Access,
  ): Promise<CallResult> {
    const isOwed = heldFor && opened?.key_id === principal.id;
    if (isOwed && !client && result.state === 'finished') {
      // At worst the session hears of it twice.
      await this.forget(tenant, result.call_id).catch(() => undefined);
    }
    return result;
  }

  /** Returns how long ago the call was seen to have ended. */
  async forget(tenant: string, callId: string): Promise<number> {
    const [row] = await this.database.query<{ ms: number | null }>(
      `DELETE FROM gateway.held_calls WHERE ${THE_CALL}
       RETURNING extract(epoch FROM now() - ended_at)::float8 * 1000 AS ms`,
      [tenant, callId],
    );
    return row?.ms ?? 0;
  }

  /** Each is due again after a twentieth of its age, from 1 to 30 s, so that old ones cost little. */
  claimDue(countMax: number): Promise<HeldCall[]> {
    return this.database.query(
      `UPDATE gateway.held_calls
       SET due_at = now() + least(greatest((now() - held_at) / 20, '1 s'), '30 s')
       WHERE (tenant, call_id) IN (SELECT tenant, call_id FROM gateway.held_calls
         WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED)
       RETURNING tenant, call_id, fingerprint, by_content, is_told, ended_at IS NOT NULL AS has_ended,
         extract(epoch FROM now() - held_at)::float8 * 1000 AS age_ms`,
      [countMax],
    );
  }

  async markEnded({ tenant, call_id }: HeldCall, isTold: boolean, dueInMs: number): Promise<void> {
    await this.database.query(
      `UPDATE gateway.held_calls SET ended_at = coalesce(ended_at, now()), is_told = $3,
         due_at = now() + $4 * interval '1 ms' WHERE ${THE_CALL}`,
      [tenant, call_id, isTold, dueInMs],
    );
  }
}
