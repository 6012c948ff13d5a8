import pLimit from 'p-limit';

import { KeyedQueue } from '#concurrency';
import { Fault } from '#contracts';

/** A held lock may take a database connection, and the journal needs those too. */
const LOCKS_HELD_MAX = 6;
const TENANT_LOCKS_HELD_MAX = 2;
const TENANT_WAITERS_MAX = 1024;

/** Runs `work` while no other process holds any of the keys, and lets go if this one dies. */
export type SharedLock = <Value>(keys: string[], work: () => Promise<Value>) => Promise<Value>;

/**
 * Queues the changes to a file inside this process, so that only the first waits for the others.
 * A tenant's changes wait in a queue of its own, and enter the common one two at a time.
 */
export class FileLocks {
  private readonly waiterCounts = new Map<string, number>();
  private readonly byFile = new KeyedQueue();
  private readonly byTenant = new KeyedQueue(TENANT_LOCKS_HELD_MAX);
  private readonly slots = pLimit(LOCKS_HELD_MAX);

  constructor(private readonly sharedLock: SharedLock) {}

  hold<Value>(tenant: string, key: string, work: () => Promise<Value>): Promise<Value> {
    return this.holdAll(tenant, [key], work);
  }

  /** Everyone takes locks in one order, so that no two wait for each other. */
  async holdAll<Value>(
    tenant: string,
    wanted: string[],
    work: () => Promise<Value>,
  ): Promise<Value> {
    const keys = [...new Set(wanted)].sort();
    if ((this.waiterCounts.get(tenant) ?? 0) >= TENANT_WAITERS_MAX) {
      const waiting = `This tenant has ${TENANT_WAITERS_MAX} changes waiting here.`;
      throw new Fault('overloaded', `${waiting} Try again.`, 1000);
    }
    this.count(tenant, 1);
    const locked = (): Promise<Value> => this.slots(() => this.underSharedLock(keys, work));
    const queued = ([key, ...others]: string[]): Promise<Value> =>
      key === undefined
        ? this.byTenant.run(tenant, locked)
        : this.byFile.run(key, () => queued(others));
    try {
      return await queued(keys);
    } finally {
      this.count(tenant, -1);
    }
  }

  private count(tenant: string, change: number): void {
    const count = (this.waiterCounts.get(tenant) ?? 0) + change;
    if (count > 0) this.waiterCounts.set(tenant, count);
    else this.waiterCounts.delete(tenant);
  }

  /** A change that was made stays made, even if letting go of the lock then fails. */
  private async underSharedLock<Value>(keys: string[], work: () => Promise<Value>): Promise<Value> {
    let made: { value: Value } | undefined;
    try {
      return await this.sharedLock(keys, async () => (made ??= { value: await work() }).value);
    } catch (error) {
      if (!made) throw error;
      return made.value;
    }
  }
}
