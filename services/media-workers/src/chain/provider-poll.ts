import { pause } from '#concurrency';
import { ProviderFailure } from './provider-failure.ts';

const POLL_MS_FIRST = 250;
const POLL_MS_MAX = 10_000;
const POLL_FAILURES_IN_A_ROW_MAX = 8;

/** Asks, at growing intervals, until there is an answer. It rides out a passing outage. */
export async function pollUntil<Value>(
  signal: AbortSignal,
  ask: () => Promise<Value | undefined>,
): Promise<Value> {
  let failures = 0;
  for (let intervalMs = POLL_MS_FIRST; ; intervalMs = Math.min(intervalMs * 1.5, POLL_MS_MAX)) {
    signal.throwIfAborted();
    let askedMs = 0;
    try {
      const answer = await ask();
      if (answer !== undefined) return answer;
      failures = 0;
    } catch (error) {
      const passing = error instanceof ProviderFailure && error.transient;
      if (!passing || ++failures >= POLL_FAILURES_IN_A_ROW_MAX) throw error;
      askedMs = error.retryAfterMs ?? 0;
    }
    await pause(Math.min(Math.max(intervalMs, askedMs), 2 ** 31 - 1), signal);
  }
}
