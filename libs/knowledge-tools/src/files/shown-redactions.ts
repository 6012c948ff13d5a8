import { createHmac } from 'node:crypto';

import type { Sql } from '#event-store';
import type { ToolContext } from '#tool-kit';

const KEPT = '30 days';
/** More than one, so that rows go faster than they come. */
const PRUNED_PER_NOTE = 4;

type Call = Pick<ToolContext, 'caller' | 'snapshot'>;

/** The sessions that have seen `[REDACTED]` in a secret's place, on whichever replica. */
export class ShownRedactions {
  constructor(private readonly sql: Sql) {}

  /** Call this before the session gets the text. */
  async note(call: Call): Promise<void> {
    await this.sql.query(
      `WITH pruned AS (
         DELETE FROM knowledge.shown_redactions WHERE session IN (
           SELECT session FROM knowledge.shown_redactions
           WHERE at < now() - $2::interval AND session <> $1 LIMIT $3 FOR UPDATE SKIP LOCKED))
       INSERT INTO knowledge.shown_redactions SELECT $1 WHERE NOT EXISTS (
         SELECT FROM knowledge.shown_redactions WHERE session = $1 AND at > now() - interval '1 hour')
       ON CONFLICT (session) DO UPDATE SET at = now()`,
      [sessionOf(call), KEPT, PRUNED_PER_NOTE],
    );
  }

  readonly has = async (call: Call): Promise<boolean> => {
    const found = 'SELECT FROM knowledge.shown_redactions WHERE session = $1';
    return (await this.sql.query(found, [sessionOf(call)])).length > 0;
  };
}

const sessionOf = ({ snapshot, caller: { tenant, context } }: Call): string =>
  createHmac('sha256', snapshot.naming_key)
    .update(
      JSON.stringify(['shown', tenant, context.agent_id, context.user_id, context.session_key]),
    )
    .digest('base64url');
