import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';
import { type Clock, pause } from '#concurrency';
import { Fault } from '#contracts';
import { counter } from '#telemetry';

const FREE_COUNT = 10;
const FORGIVEN_EVERY_MS = 6_000;
const DELAY_STEP_MS = 50;
const DELAY_MS_MAX = 1_000;
const COUNT_MAX = FREE_COUNT + DELAY_MS_MAX / DELAY_STEP_MS;
const WAITING_PER_SOURCE_MAX = 256;
const WAITING_MAX = 4_096;
const SOURCES_MAX = 10_000;

const countWrong = counter('toolplane.keys.wrong', 'Keys and tokens that were never valid');

/** A key or a token that nobody was given, as opposed to one that has run out. */
export class WrongKey extends Fault {
  constructor(message: string) {
    super('unauthenticated', message);
  }
}

interface Tally {
  count: number;
  atMs: number;
  waiting: number;
}

/**
 * Holds back the refusals of a source that keeps sending wrong keys. Good keys never come here, so
 * nobody can lock out those who share their address.
 */
export class WrongKeys {
  private readonly sources = new LRUCache<string, Tally>({ max: SOURCES_MAX });
  private waiting = 0;

  constructor(
    private readonly clock: Clock,
    private readonly wait: (ms: number) => Promise<void> = pause,
  ) {}

  async slow(source: string): Promise<void> {
    countWrong(1, {});
    const tally = this.note(networkOf(source));
    const delayMs = (Math.ceil(tally.count) - FREE_COUNT) * DELAY_STEP_MS;
    if (delayMs <= 0) return;
    if (tally.waiting >= WAITING_PER_SOURCE_MAX || this.waiting >= WAITING_MAX) {
      throw new Fault('rate_limited', 'Too many wrong keys come from here.', FORGIVEN_EVERY_MS);
    }
    tally.waiting += 1;
    this.waiting += 1;
    await this.wait(delayMs);
    tally.waiting -= 1;
    this.waiting -= 1;
  }

  private note(source: string): Tally {
    const atMs = this.clock.now().getTime();
    const tally = this.sources.get(source) ?? { count: 0, atMs, waiting: 0 };
    const left = Math.max(tally.count - (atMs - tally.atMs) / FORGIVEN_EVERY_MS, 0);
    this.sources.set(source, Object.assign(tally, { count: Math.min(left + 1, COUNT_MAX), atMs }));
    return tally;
  }
}

/** One machine has a whole /64 of IPv6 to itself. */
function networkOf(source: string): string {
  if (!ipaddr.isValid(source)) return source;
  const address = ipaddr.process(source);
  return address.toByteArray().slice(0, 8).join('.');
}
