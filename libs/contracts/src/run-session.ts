/** Begins the key of a session that belongs to a run, and is followed by that run's id. */
export const RUN_SESSION_PREFIX = 'toolplane-run:';

/** A run that is offered again comes with another `turn_id`, which tells its workers' calls apart. */
export const turnOfAttempt = (turnId: string, attempt: number): string =>
  attempt > 1 ? `${turnId}/${attempt}` : turnId;

/** Undefined for a `turn_id` that the loop chose itself. */
export function attemptOfTurn(turnId: string, offered: string): number | undefined {
  if (!offered.startsWith(turnId)) return undefined;
  const match = /^(?:\/(\d+))?$/.exec(offered.slice(turnId.length));
  return match ? Number(match[1] ?? 1) : undefined;
}

/** How often a gateway tells the supervisors that it is there. */
export const GATEWAY_NOTE_MS = 500;
