import { KeyedQueue } from '#concurrency';
import { Fault } from '#contracts';
import type { Database, Transaction } from './database.ts';

const WAITING_PER_LOCK_MAX = 1_000;

/**
 * Transactions that hold one named lock. Those of this replica wait in memory, so that a busy
 * tenant takes one connection of the pool rather than all of them.
 */
export class SerialTransactions {
  private readonly queue = new KeyedQueue();

  constructor(private readonly database: Database) {}

  async run<Value>(lock: string, work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    if (this.queue.sizeOf(lock) >= WAITING_PER_LOCK_MAX) {
      const waiting = `${WAITING_PER_LOCK_MAX} of this tenant's changes are waiting already.`;
      throw new Fault('overloaded', `${waiting} Try again shortly.`, 1_000);
    }
    return this.queue.run(lock, () =>
      this.database.transaction(async (tx) => {
        await tx.lock(lock);
        return work(tx);
      }),
    );
  }
}
