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

/** A request before it is read, whichever transport brought it. */
export interface Envelope {
  body: Uint8Array;
  /** The name's case does not matter. A missing header is empty. */
  header(name: string): string;
  /** Whether the sender has hung up. Only HTTP can tell. */
  isAbandoned?: () => boolean;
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
  return {
    code: 'unavailable',
    message: 'Toolplane hit an internal error; its log has the cause.',
  };
}
