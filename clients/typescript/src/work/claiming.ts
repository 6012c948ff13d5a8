import { isFault } from '../wire/index.ts';
import { pause } from '../retry.ts';

/** A claim is never abandoned, since it may be granted unseen. So this bounds the time to stop. */
export const CLAIM_WAIT_MS = 2_000;
const FAILURE_PAUSE_MS = 1_000;

export interface WorkOptions {
  /** Left out: every agent that the key may act for. */
  agentIds?: string[];
  /** How many to handle at once. */
  concurrency?: number;
  leaseMs?: number;
  /** Stops the claiming. What is under way is finished. */
  signal?: AbortSignal;
  /** Hears of the failures that the worker outlives. */
  onError?: (error: unknown) => void;
}

/** Trying again will not mend these. */
const isFatal = (error: unknown): boolean =>
  !isFault(error) || isFault(error, 'unauthenticated', 'unknown_agent', 'bad_request', 'denied');

/** Goes on claiming while it handles what it has, since one run may be waiting for the next. */
export async function keepClaiming<Item>(
  claim: () => Promise<Item | undefined>,
  handle: (item: Item) => Promise<unknown>,
  { concurrency, signal, onError = () => undefined }: WorkOptions & { concurrency: number },
): Promise<void> {
  if (!(concurrency >= 1)) throw new RangeError('concurrency must be at least 1.');
  const underWay = new Set<Promise<unknown>>();
  try {
    while (!signal?.aborted) {
      if (underWay.size >= concurrency) {
        await Promise.race(underWay);
        continue;
      }
      const item = await claim().catch(async (error: unknown) => {
        if (isFatal(error)) throw error;
        onError(error);
        await pause(FAILURE_PAUSE_MS);
        return undefined;
      });
      if (item === undefined) continue;
      const work: Promise<unknown> = handle(item)
        .catch(onError)
        .finally(() => underWay.delete(work));
      underWay.add(work);
    }
  } finally {
    await Promise.allSettled(underWay);
  }
}
