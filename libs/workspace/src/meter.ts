import { type Space, spaceAt } from './space.ts';
import { measure, type Usage } from './usage.ts';

const METERS_MAX = 10_000;
const FRESH_MS_MIN = 100;
/** A measurement is good for this many times as long as it took. */
const FRESH_PER_COST = 50;
/** Nobody waits for a slower one unless the answer depends on it. */
const WAITED_COST_MS_MAX = 20;
/** A walk of so few is slow only on a busy machine. */
const WAITED_ENTRIES_MAX = 100;
/** By then the call that asked has usually been answered. */
const DEFERRED_MS = 100;

interface Reading {
  usage: Usage;
  /** The disk's growth, and what this process had written, when it began. */
  growth: Usage;
  writtenBytes: number;
  staleAtMs: number;
  costMs: number;
}

const meters = new Map<string, Meter>();

/**
 * What some folders hold. Walking them is slow, but they cannot have grown by more than their whole
 * disk has, and that is quick to ask. So they are walked only now and then, and near a limit.
 */
export class Meter {
  /** Granted to writes of this process that are under way. */
  pendingBytes = 0;
  writtenBytes = 0;
  private reading?: Reading;
  private walking?: Promise<Reading>;
  private next?: Promise<Reading>;
  private isWalkDeferred = false;

  private constructor(
    private readonly volumeRoot: string,
    private readonly folders: string[],
  ) {}

  static of(volumeRoot: string, ...folders: [string, ...string[]]): Meter {
    let meter = meters.get(folders[0]);
    if (!meter) {
      if (meters.size >= METERS_MAX) meters.clear();
      meters.set(folders[0], (meter = new Meter(volumeRoot, folders)));
    }
    return meter;
  }

  /** Whether a walk is worth waiting for. The first always is. */
  get isQuick(): boolean {
    const { reading } = this;
    if (!reading) return true;
    return reading.costMs <= WAITED_COST_MS_MAX || reading.usage.entries <= WAITED_ENTRIES_MAX;
  }

  /**
   * Space that another frees meanwhile hides growth, so a reading does not last. Far from a limit the
   * walk is put off, since checkpoints give even a small workspace hundreds of entries.
   */
  async keepFresh(isFarFromLimit: (space: Space) => boolean): Promise<void> {
    const { reading } = this;
    if (reading && performance.now() < reading.staleAtMs) return;
    if (reading && isFarFromLimit(await spaceAt(this.volumeRoot))) {
      if (this.isWalkDeferred) return;
      this.isWalkDeferred = true;
      setTimeout(() => {
        void (this.walking ?? this.measure())
          .catch(() => (this.reading = undefined))
          .finally(() => (this.isWalkDeferred = false));
      }, DEFERRED_MS).unref();
      return;
    }
    const walking = this.walking ?? this.measure();
    if (this.isQuick) await walking;
    else walking.catch(() => (this.reading = undefined));
  }

  /** Resolves after a walk that began after this call. One runs at a time. */
  measure(): Promise<Reading> {
    if (!this.walking)
      return (this.walking = this.walk().finally(() => (this.walking = undefined)));
    const again = (): Promise<Reading> => {
      this.next = undefined;
      return this.walking ?? this.measure();
    };
    return (this.next ??= this.walking.then(again, again));
  }

  /** With `space`, the most that the folders can hold by now. Without, what is known of. */
  usage(space?: Space): Usage {
    if (!this.reading) return { bytes: Number.MAX_SAFE_INTEGER, entries: 0 };
    const { usage, growth, writtenBytes } = this.reading;
    const since = space?.growth ?? growth;
    const grownBytes = Math.max(since.bytes - growth.bytes, this.writtenBytes - writtenBytes);
    return {
      ...usage,
      bytes: usage.bytes + grownBytes + this.pendingBytes,
      entries: usage.entries + Math.max(0, since.entries - growth.entries),
    };
  }

  private async walk(): Promise<Reading> {
    const { writtenBytes } = this;
    const startedAtMs = performance.now();
    const { growth } = await spaceAt(this.volumeRoot);
    const usage = await measure(this.volumeRoot, this.folders);
    const costMs = performance.now() - startedAtMs;
    const staleAtMs = performance.now() + Math.max(FRESH_MS_MIN, costMs * FRESH_PER_COST);
    return (this.reading = { usage, growth, writtenBytes, staleAtMs, costMs });
  }
}
