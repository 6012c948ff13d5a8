/** Readings are whole milliseconds. */
const ROUNDING_MS = 1;

/**
 * The time of day that all services go by, which is the database's. Between readings it follows the
 * monotonic clock, so it does not matter what this machine's own says, or when that is set.
 */
class PlaneTime {
  private originMs = performance.timeOrigin;
  private readAtMs = -Infinity;

  nowMs(): number {
    return Math.floor(this.originMs + performance.now());
  }

  /** Since the last reading. Until the first, this is Infinity and the time is the machine's. */
  get ageMs(): number {
    return performance.now() - this.readAtMs;
  }

  get isKnown(): boolean {
    return this.ageMs < Infinity;
  }

  /**
   * Takes a reading that was made between `askedAtMs`, on the monotonic clock, and now. The time
   * moves no further than it must to agree, so a slow answer does no harm.
   */
  correct(readingMs: number, askedAtMs: number): void {
    this.readAtMs = performance.now();
    const [earliestMs, latestMs] = [readingMs - this.readAtMs, readingMs + ROUNDING_MS - askedAtMs];
    this.originMs = Math.min(Math.max(this.originMs, earliestMs), latestMs);
  }
}

export const planeTime = new PlaneTime();

/** The time of day, injected so that tests can move it. */
export class Clock {
  now(): Date {
    return new Date(planeTime.nowMs());
  }
}
