/** Long enough to show what followed a call, and short enough that a search still reaches it. */
const FOLLOWING_MS = 15 * 60_000;

export interface Session {
  agent_id: string;
  session_key: string;
  user_id: string;
}

/** Names a session in an address. Its user counts only if it has no key. */
export const sessionQuery = ({ agent_id, session_key, user_id }: Session): Record<string, string> =>
  session_key ? { agent_id, session_key } : { agent_id, user_id };

/** The same, for the stretch in which a call was made. */
export function sessionQueryAt(session: Session, startedAt: string): Record<string, string> {
  const untilMs = Date.parse(startedAt) + FOLLOWING_MS;
  return {
    ...sessionQuery(session),
    until: untilMs < Date.now() ? new Date(untilMs).toISOString() : '',
  };
}
