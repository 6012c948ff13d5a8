import {
  attemptOfTurn,
  type CallContext,
  type Caller,
  type Failure,
  Fault,
  RUN_SESSION_PREFIX,
  type RunIdentity,
} from '#contracts';

export const namesRun = ({ run_id, session_key }: CallContext): boolean =>
  run_id !== '' || session_key.startsWith(RUN_SESSION_PREFIX);

/** Who and where come from the run. The request keeps only what can take rights away. */
export function callerOfRun(
  { tenant, context: claimed, key_id }: Caller,
  identity: RunIdentity,
): Caller {
  const { context: run, depth, origins, refusal } = identity;
  if (!isSameCaller(claimed, run)) {
    const mismatch = 'This run belongs to another agent, user or session.';
    throw new Fault('denied', `${mismatch} Call tools with the context that came with the run.`);
  }
  if (refusal) throw Fault.from(refusal as Failure);
  const attempt = attemptOfTurn(run.turn_id, claimed.turn_id);
  if (attempt !== undefined && attempt < identity.attempt) {
    throw new Fault('denied', 'This run has gone to another worker. Stop working on it.');
  }
  const context = {
    ...run,
    provider: claimed.provider || run.provider,
    // All attempts are one turn, so a retry sends no file a second time.
    turn_id: (attempt === undefined && claimed.turn_id) || run.turn_id,
    allow: claimed.allow.length > 0 ? claimed.allow : run.allow,
  };
  // A list of the request's own must not replace the one that the run began with.
  const replacesList = run.allow.length > 0 && claimed.allow.length > 0;
  const bounds = replacesList ? [...origins, run] : origins;
  return {
    tenant,
    context,
    key_id,
    ...(depth > 0 && { subagent: { depth } }),
    ...(bounds.length > 0 && { origins: bounds }),
  };
}

function isSameCaller(claimed: CallContext, run: CallContext): boolean {
  const isReserved = claimed.session_key.startsWith(RUN_SESSION_PREFIX);
  return (
    claimed.agent_id === run.agent_id &&
    (claimed.user_id === '' || claimed.user_id === run.user_id) &&
    (!isReserved || claimed.session_key === run.session_key)
  );
}
