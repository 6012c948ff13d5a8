export const LINK_TIMING = {
  healthIntervalMs: 30_000,
  healthTimeoutMs: 10_000,
  missedChecksMax: 3,
  /** For the handshake and the list of tools together. */
  connectTimeoutMs: 30_000,
  backoffMinMs: 2_000,
  backoffMaxMs: 60_000,
  attemptsMax: 10,
  slowRetryMs: 300_000,
  /** How long a call waits for a connection before it is told that the server is down. */
  callWaitMs: 8_000,
  /** How long a result waits for the new list, when the tools changed during its call. */
  listWaitMs: 5_000,
  /** The least time between two attempts, or two listings, however many calls or notices ask. */
  attemptGapMinMs: 200,
};
export type LinkTiming = typeof LINK_TIMING;

/** The pause after this many failures in a row. */
export function backoffMs(failures: number, timing: LinkTiming): number {
  if (failures > timing.attemptsMax) return timing.slowRetryMs;
  return Math.min(timing.backoffMinMs * 2 ** (failures - 1), timing.backoffMaxMs);
}
