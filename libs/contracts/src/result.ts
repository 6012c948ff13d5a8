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

export interface Refusal {
  ok: false;
  error: Failure;
}

/** What rules, deciders and tools return: saying no is an ordinary answer, not an exception. */
export type Result<Value> = { ok: true; value: Value } | Refusal;

export const ok = <Value>(value: Value): { ok: true; value: Value } => ({ ok: true, value });

export const refuse = (code: ErrorCode, message: string): Refusal => ({
  ok: false,
  error: { code, message },
});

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

/** The database could not be reached. Callers see `unavailable`. */
export class DatabaseFault extends Fault {
  constructor(
    message: string,
    /** A commit was sent, and nobody can say yet whether it happened. */
    readonly inDoubt = false,
  ) {
    super('unavailable', message);
  }
}

export function unwrap<Value>(result: Result<Value>): Value {
  if (!result.ok) throw Fault.from(result.error);
  return result.value;
}

export const isFault = (error: unknown, ...codes: ErrorCode[]): error is Fault =>
  error instanceof Fault && (codes.length === 0 || codes.includes(error.code));

/** A mistake in the code. Node's own errors, such as a failed fetch, have a code or a cause. */
export function isBug(error: unknown): boolean {
  const { name = '', code, cause } = (error ?? {}) as Partial<NodeJS.ErrnoException>;
  return /^(Type|Range|Reference)Error$/.test(name) && code === undefined && cause === undefined;
}

/** Reads the property, since `instanceof Error` fails for errors from another realm. */
export const messageOf = (error: unknown): string =>
  (error as Partial<Error> | undefined)?.message ?? String(error);
