import type { CallContext, KeyScope } from '#contracts';
import type { Cipher, Sql } from '#event-store';
import { ownerOf, sessionOf } from '../sessions/scope.ts';

export interface Session {
  tenant: string;
  /** Left out: whichever agent has a session of this name. */
  agentId?: string;
  /** Left out: whichever user or group has. */
  owner?: string;
  session: string;
}

/** Callers choose their session keys, so another user's session is not reached by naming it. */
export const ownSession = (cipher: Cipher, tenant: string, context: CallContext): Session => ({
  tenant,
  agentId: context.agent_id,
  owner: ownerOf(cipher, context),
  session: sessionOf(cipher, context),
});

export async function runningIn(sql: Sql, where: Session): Promise<string | undefined> {
  const [row] = await sql.query<{ id: string }>(
    `SELECT id FROM supervisor.runs WHERE tenant = $1 AND session = $2 AND is_open
       AND state = 'running' AND agent_id = coalesce($3, agent_id) AND owner = coalesce($4, owner)`,
    [where.tenant, where.session, where.agentId, where.owner],
  );
  return row?.id;
}

/** The oldest run whose session is free, and which is not a result that a `wait` will collect. */
export async function nextReady(
  sql: Sql,
  { tenant, person }: KeyScope,
  agentIds: string[],
  nowMs: number,
): Promise<string | undefined> {
  const [row] = await sql.query<{ id: string }>(
    `SELECT id FROM supervisor.runs run
     WHERE tenant = $1 AND is_open AND state = 'queued' AND agent_id = ANY($2)
       AND ready_at_ms <= $3 AND coalesce(due_at_ms > $3, true) AND person = coalesce($4, person)
       AND NOT EXISTS (
         SELECT FROM supervisor.runs other
         WHERE other.tenant = $1 AND other.session = run.session AND other.is_open
           AND other.state = 'running' AND other.agent_id = run.agent_id AND other.owner = run.owner)
       AND NOT EXISTS (
         SELECT FROM supervisor.waits
         WHERE waits.tenant = $1 AND run.reference = ANY(run_ids) AND held_until_ms > $3)
     ORDER BY position LIMIT 1`,
    [tenant, agentIds, nowMs, person],
    'next ready run',
  );
  return row?.id;
}

/** The open runs of a session, then the open runs that were started from it. */
export function openAround(
  sql: Sql,
  { tenant, person }: KeyScope,
  session: string,
  agentIds: string[],
): Promise<{ id: string; is_child: boolean }[]> {
  return sql.query(
    `SELECT id, session <> $2 AS is_child FROM supervisor.runs
     WHERE tenant = $1 AND is_open AND person = coalesce($5, person) AND (
       (session = $2 AND ($3 OR agent_id = ANY($4))) OR
       (parent_session = $2 AND ($3 OR parent_agent_id = ANY($4))))
     ORDER BY is_child, position`,
    [tenant, session, agentIds.length === 0, agentIds, person],
  );
}
