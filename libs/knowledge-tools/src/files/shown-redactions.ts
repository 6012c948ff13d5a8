import { createHmac } from 'node:crypto';

import { Any } from 'typeorm';
import type { CallContext } from '#contracts';
import type { Sql } from '#event-store';
import type { ToolContext } from '#tool-kit';
import { ShownRedactionRow } from './shown-redaction.entity.ts';

const KEPT = '30 days';
/** More than one, so that rows go faster than they come. */
const PRUNED_PER_NOTE = 4;

type Call = Pick<ToolContext, 'caller' | 'snapshot'>;

/** The sessions that have seen `[REDACTED]` in a secret's place, on whichever replica. */
export class ShownRedactions {
  constructor(private readonly sql: Sql) {}

  /** Call this before the session gets the text. A run may pass it to those that started it. */
  async note(call: Call): Promise<void> {
    for (const session of sessionsOf(call)) await this.noteSession(session);
  }

  private async noteSession(session: string): Promise<void> {
    await this.sql.query(
      `WITH pruned AS (
         DELETE FROM knowledge.shown_redactions WHERE session IN (
           SELECT session FROM knowledge.shown_redactions
           WHERE at < now() - $2::interval AND session <> $1 LIMIT $3 FOR UPDATE SKIP LOCKED))
       INSERT INTO knowledge.shown_redactions SELECT $1 WHERE NOT EXISTS (
         SELECT FROM knowledge.shown_redactions WHERE session = $1 AND at > now() - interval '1 hour')
       ON CONFLICT (session) DO UPDATE SET at = now()`,
      [session, KEPT, PRUNED_PER_NOTE],
    );
  }

  /** A run may have got the text from a session that started it. */
  readonly has = (call: Call): Promise<boolean> =>
    this.sql.repository(ShownRedactionRow).existsBy({ session: Any(sessionsOf(call)) });
}

const sessionsOf = (call: Call): string[] =>
  [call.caller.context, ...(call.caller.origins ?? [])].map((one) => sessionOf(call, one));

const sessionOf = ({ snapshot }: Call, { agent_id, user_id, session_key }: CallContext): string =>
  createHmac('sha256', snapshot.naming_key)
    .update(JSON.stringify(['shown', snapshot.tenant, agent_id, user_id, session_key]))
    .digest('base64url');
