// Limits that a sender and a receiver must agree on.

/** Of an agent, a user, a session, a call and the like. */
export const ID_BYTES_MAX = 255;

/** A revision of the configuration is a Postgres integer. */
export const REVISION_MAX = 2 ** 31 - 1;

/** For what comes before a command's own time: a free slot, a new container and its set-up. */
export const PREPARATION_SECONDS_MAX = 600;
