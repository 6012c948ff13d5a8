export interface RetryPolicy {
  /** How many times one request may be sent. */
  attemptsMax: number;
  /** No attempt starts later than this after the first failure. */
  windowMs: number;
  /** The first pause. Each later one is twice as long, up to `pauseMaxMs`. */
  pauseMs: number;
  pauseMaxMs: number;
}

export const RETRY_DEFAULTS: RetryPolicy = {
  attemptsMax: 8,
  windowMs: 60_000,
  pauseMs: 200,
  pauseMaxMs: 5_000,
};

export const isTransient = (code: string | undefined): boolean =>
  code === 'unavailable' || code === 'overloaded';

/** The attempts that are left for one request. */
export class Retries {
  private failures = 0;
  private endsAtMs: number | undefined;

  constructor(
    private readonly policy: RetryPolicy,
    private readonly signal?: AbortSignal,
  ) {}

  /** Pauses before another attempt, or says at once that there will be none. */
  async next(retryAfterMs = 0): Promise<boolean> {
    const { attemptsMax, windowMs, pauseMs, pauseMaxMs } = this.policy;
    const backoffMs = Math.min(pauseMs * 2 ** this.failures, pauseMaxMs);
    const waitMs = Math.max(retryAfterMs, backoffMs * (0.5 + Math.random() / 2));
    this.failures += 1;
    this.endsAtMs ??= performance.now() + windowMs;
    if (this.failures >= attemptsMax || performance.now() + waitMs > this.endsAtMs) return false;
    await pause(waitMs, this.signal);
    return true;
  }
}

export async function pause(durationMs: number, signal?: AbortSignal): Promise<void> {
  if (durationMs <= 0) return;
  signal?.throwIfAborted();
  await new Promise<void>((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, durationMs);
    signal?.addEventListener('abort', end);
  });
  signal?.throwIfAborted();
}
