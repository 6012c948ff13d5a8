import pLimit, { type LimitFunction } from 'p-limit';

import { Fault } from '#contracts';

/** A held lock may take a database connection, and the journal needs those too. */
const LOCKS_HELD_MAX = 6;
const TENANT_LOCKS_HELD_MAX = 2;
const TENANT_WAITERS_MAX = 1024;

/** Runs `work` while no other process holds `key`, and lets go if this one dies. */
export type SharedLock = <Value>(key: string, work: () => Promise<Value>) => Promise<Value>;

interface Share {
  slots: LimitFunction;
  waiterCount: number;
}

/**
 * Queues the changes to a file inside this process, so that only the first waits for the others.
 * A tenant's changes wait in a queue of its own, and enter the common one two at a time.
 */
export class FileLocks {
  private readonly tails = new Map<string, Promise<unknown>>();
  private readonly shares = new Map<string, Share>();
  private readonly slots = pLimit(LOCKS_HELD_MAX);

  constructor(private readonly sharedLock: SharedLock) {}

  async hold<Value>(tenant: string, key: string, work: () => Promise<Value>): Promise<Value> {
    const share = this.shares.get(tenant) ?? {
      slots: pLimit(TENANT_LOCKS_HELD_MAX),
      waiterCount: 0,
    };
    if (share.waiterCount >= TENANT_WAITERS_MAX) {
      const waiting = `This tenant has ${TENANT_WAITERS_MAX} changes waiting here.`;
      throw new Fault('overloaded', `${waiting} Try again.`, 1000);
    }
    const earlier = this.tails.get(key) ?? Promise.resolve();
    const turn = earlier.then(() =>
      share.slots(() => this.slots(() => this.underSharedLock(key, work))),
    );
    const tail = turn.catch(() => undefined);
    this.tails.set(key, tail);
    this.shares.set(tenant, share);
    share.waiterCount += 1;
    try {
      return await turn;
    } finally {
      share.waiterCount -= 1;
      if (share.waiterCount === 0) this.shares.delete(tenant);
      if (this.tails.get(key) === tail) this.tails.delete(key);
    }
  }

  /** A change that was made stays made, even if letting go of the lock then fails. */
  private async underSharedLock<Value>(key: string, work: () => Promise<Value>): Promise<Value> {
    let made: { value: Value } | undefined;
    try {
      return await this.sharedLock(key, async () => (made ??= { value: await work() }).value);
    } catch (error) {
      if (!made) throw error;
      return made.value;
    }
  }
}
