import { within } from '#concurrency';
import type { CallContext, CallResult } from '#contracts';
import { type Access, coversContext } from './access.ts';
import type { Attempt } from './attempt.ts';
import { unconfirmedResult } from './results.ts';

/** Even a caller that will not wait should hear that its call was refused, or held. */
const RECORD_PATIENCE_MS = 2_000;
/** Lets a wait that ends in the ordinary way give its own answer. */
const MARGIN_MS = 100;
const KEPT_MS = 60_000;
const LATE_STARTS_MAX = 20_000;

/** How long a request that asked to wait for `waitMs` may be held by a database that stalls. */
export const patienceFor = (waitMs: number): number =>
  Math.max(waitMs, RECORD_PATIENCE_MS) + MARGIN_MS;

/**
 * The calls that were answered `running` before the journal could say what they are. One that then
 * fails to start has no record under its id, so whoever asks for it is told from here.
 */
export class LateStarts {
  private readonly starts = new Map<
    string,
    { context: CallContext; answer: Promise<CallResult> }
  >();

  /** `running` when the answer does not come in time. The work goes on. */
  await(attempt: Attempt, waitMs: number, answer: Promise<CallResult>): Promise<CallResult> {
    return within(patienceFor(waitMs), answer).then(
      (result) => result ?? this.keep(attempt, answer),
    );
  }

  find({ tenant, principal }: Access, callId: string): Promise<CallResult> | undefined {
    const start = this.starts.get(`${tenant}/${callId}`);
    return start && coversContext(principal, start.context) ? start.answer : undefined;
  }

  private keep({ access, callId, caller }: Attempt, answer: Promise<CallResult>): CallResult {
    if (this.starts.size >= LATE_STARTS_MAX) return unconfirmedResult(callId);
    const key = `${access.tenant}/${callId}`;
    const start = { context: caller.context, answer };
    this.starts.set(key, start);
    const forget = (): unknown => this.starts.get(key) === start && this.starts.delete(key);
    const forgetLater = (): unknown => setTimeout(forget, KEPT_MS).unref();
    answer.then(({ error, replayed }) => (error && !replayed ? forgetLater() : forget()), forget);
    return unconfirmedResult(callId);
  }
}
