import { type Fault, isFault, messageOf } from '#contracts';

/** The server certainly did not act on the request, so sending it again is safe. */
export class Undelivered extends Error {}

/** The connection broke after the request had left. */
export class Interrupted extends Error {}

/** The session is gone, and the server may have acted on the request before it went. */
export class SessionLost extends Interrupted {}

export const CREDENTIALS_REFUSED = 'it refuses the credentials (HTTP 401)';
export const PROCESS_ENDED = 'its process ended';

const CAUSE_DEPTH_MAX = 5;
const NEVER_CONNECTED = /^denied |ECONNREFUSED|connect E[A-Z]+|could not be resolved/;

/** An error and those that caused it, outermost first. */
function causesOf(error: unknown): { code?: unknown; cause?: unknown }[] {
  const causes: { code?: unknown; cause?: unknown }[] = [];
  let next = error;
  while (typeof next === 'object' && next !== null && causes.length < CAUSE_DEPTH_MAX) {
    causes.push(next);
    next = causes.at(-1)?.cause;
  }
  return causes;
}

/** The demand that the user sign in, if that is what an error comes down to. */
export const signInDemandOf = (error: unknown): Fault | undefined =>
  causesOf(error).find((cause) => isFault(cause, 'auth_required')) as Fault | undefined;

/** Wrappers say "fetch failed" or "probe failed"; the innermost error says why. */
export const reasonOf = (error: unknown): string =>
  messageOf(causesOf(error).findLast((cause) => messageOf(cause) !== '') ?? error);

/** Throws a failed request's error again, as `Undelivered` if there never was a connection. */
export function undeliveredIfUnconnected(error: unknown): never {
  const trail = causesOf(error).map((cause) => `${String(cause.code)} ${messageOf(cause)}`);
  throw NEVER_CONNECTED.test(trail.join(' ')) ? new Undelivered(reasonOf(error)) : error;
}
