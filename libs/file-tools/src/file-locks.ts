import pLimit from 'p-limit';

import { Fault } from '#contracts';

/** A held lock may take a database connection, and the journal needs those too. */
const LOCKS_HELD_MAX = 4;
const WAITERS_MAX = 1024;

/** Runs `work` while no other process holds `key`, and lets go if this one dies. */
export type SharedLock = <Value>(key: string, work: () => Promise<Value>) => Promise<Value>;

/** Queues the changes to a file inside this process, so that only the first waits for the others. */
export class FileLocks {
  private readonly tails = new Map<string, Promise<unknown>>();
  private readonly slots = pLimit(LOCKS_HELD_MAX);
  private waiterCount = 0;

  constructor(private readonly sharedLock: SharedLock) {}

  async hold<Value>(key: string, work: () => Promise<Value>): Promise<Value> {
    if (this.waiterCount >= WAITERS_MAX) {
      throw new Fault('overloaded', `${WAITERS_MAX} file changes are waiting. Try again.`, 1000);
    }
    const earlier = this.tails.get(key) ?? Promise.resolve();
    const turn = earlier.then(() => this.slots(() => this.underSharedLock(key, work)));
    const tail = turn.catch(() => undefined);
    this.tails.set(key, tail);
    this.waiterCount += 1;
    try {
      return await turn;
    } finally {
      this.waiterCount -= 1;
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
