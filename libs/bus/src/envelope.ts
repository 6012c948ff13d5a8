import {
  decode,
  type Failure,
  Fault,
  isFault,
  MESSAGE_BYTES_MAX,
  type Operation,
  parseJson,
} from '#contracts';
import { log } from '#telemetry';

/** When the sender stops waiting, in Unix milliseconds. Later than that, work is not begun. */
export const DEADLINE_HEADER = 'Toolplane-Deadline';
/** Asks for the plane's time, and gives it in the reply. A service with no database learns it so. */
export const TIME_HEADER = 'Toolplane-Time';

/** What a disk, the memory or the network can do to a correct program. */
const MACHINE_TROUBLE = /^E(NOSPC|DQUOT|IO|ROFS|STALE|[MN]FILE|NOMEM|AGAIN|TIMEDOUT|CONN[A-Z]+)$/;

/** A request before it is read, whichever transport brought it. */
export interface Envelope {
  body: Uint8Array;
  /** The name's case does not matter. A missing header is empty. */
  header(name: string): string;
  /** Whether the sender has hung up. Only HTTP can tell. */
  isAbandoned?: () => boolean;
  /** The sender's address. Only HTTP can tell that, too. */
  source?: string;
  /** Where the reply goes. Only NATS has that. */
  inbox?: string;
}

export function readRequest<Request>(
  operation: Operation<Request, unknown>,
  { body }: Envelope,
  bytesMax = MESSAGE_BYTES_MAX,
): Request {
  if (body.length > bytesMax) {
    const message = `The request is ${body.length} bytes and the limit is ${bytesMax}.`;
    throw new Fault('too_large', `${message} Send less at once.`);
  }
  return decode(operation.request, parseJson(body));
}

/** What a caller is told about an error. A bug's details go to the log only. */
export function failureOf(error: unknown): Failure {
  if (isFault(error)) return error.failure;
  log.error({ error }, 'A request failed unexpectedly');
  const { code = '' } = (error ?? {}) as NodeJS.ErrnoException;
  if (MACHINE_TROUBLE.test(code)) {
    return { code: 'unavailable', message: `Toolplane's machine is in trouble (${code}).` };
  }
  return {
    code: 'internal',
    message: 'Toolplane hit an internal error, which is a bug. Its log has the cause.',
  };
}
