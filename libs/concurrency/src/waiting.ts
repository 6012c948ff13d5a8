import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_MS_FIRST = 50;
const RETRY_MS_MAX = 2_000;

/** Sleeps, and wakes early without an error when the signal aborts. */
export const pause = (ms: number, signal?: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => undefined);

/** The work's value, or undefined after `ms`. The work itself goes on. */
export function within<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms, undefined);
    work.then(
      (value) => {
        clearTimeout(timer);
        resolve(value);
      },
      (error: unknown) => {
        clearTimeout(timer);
        reject(error);
      },
    );
  });
}

const finals = new WeakSet<Error>();

/** For what a closed connection throws. A retry would only keep a stopped service's process alive. */
export function asFinal(error: Error): Error {
  finals.add(error);
  return error;
}

export const isFinal = (error: unknown): boolean => finals.has(error as Error);

/** Tries again, with growing pauses, for as long as `giveUp` says no. */
export async function retryUntil<Value>(
  attempt: () => Promise<Value>,
  giveUp: (error: unknown) => boolean,
): Promise<Value> {
  for (let pauseMs = RETRY_MS_FIRST; ; pauseMs = Math.min(pauseMs * 2, RETRY_MS_MAX)) {
    try {
      return await attempt();
    } catch (error) {
      if (isFinal(error) || giveUp(error)) throw error;
    }
    await sleep(pauseMs);
  }
}
