import { type ErrorCode, type Failure, Fault } from '#wire';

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

/** A mistake in the code. Node's own errors, such as a failed fetch, have a code or a cause. */
export function isBug(error: unknown): boolean {
  const { name = '', code, cause } = (error ?? {}) as Partial<NodeJS.ErrnoException>;
  return /^(Type|Range|Reference)Error$/.test(name) && code === undefined && cause === undefined;
}
