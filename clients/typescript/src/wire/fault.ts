export const ERROR_CODES = [
  'bad_request',
  'unauthenticated',
  'unknown_agent',
  'unknown_tool',
  'not_found',
  'invalid_arguments',
  'denied',
  'auth_required',
  'rate_limited',
  'quota_exceeded',
  'conflict',
  'too_large',
  'overloaded',
  'timeout',
  'cancelled',
  'tool_failed',
  'unavailable',
  'outcome_unknown',
  'internal',
] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

export interface Failure {
  code: ErrorCode;
  message: string;
  retry_after_ms?: number;
  /** With `auth_required`: where the user signs in. */
  url?: string;
}

/** A failure that ends a whole request or tool call. Its code and message reach the caller. */
export class Fault extends Error {
  override readonly name = 'Fault';

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly retryAfterMs?: number,
    readonly url?: string,
  ) {
    super(message);
  }

  static from({ code, message, retry_after_ms, url }: Failure): Fault {
    return new Fault(code, message, retry_after_ms, url);
  }

  get failure(): Failure {
    const { code, message, retryAfterMs, url } = this;
    const wait = retryAfterMs !== undefined && { retry_after_ms: retryAfterMs };
    return { code, message, ...wait, ...(url && { url }) };
  }
}

export const isFault = (error: unknown, ...codes: ErrorCode[]): error is Fault =>
  error instanceof Fault && (codes.length === 0 || codes.includes(error.code));

/** Reads the property, since `instanceof Error` fails for errors from another realm. */
export const messageOf = (error: unknown): string =>
  (error as Partial<Error> | undefined)?.message ?? String(error);
