/** Begins the key of a session that belongs to a run, and is followed by that run's id. */
export const RUN_SESSION_PREFIX = 'toolplane-run:';
