import { Fault } from '#contracts';
import type { Database, Transaction } from './database.ts';

const WAITING_PER_LOCK_MAX = 1_000;

/**
 * Transactions that hold one named lock. Those of this replica wait in memory, so that a busy
 * tenant takes one connection of the pool rather than all of them.
 */
export class SerialTransactions {
  private readonly lines = new Map<string, { last: Promise<unknown>; length: number }>();

  constructor(private readonly database: Database) {}

  async run<Value>(lock: string, work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    const line = this.lines.get(lock) ?? { last: Promise.resolve(), length: 0 };
    if (line.length >= WAITING_PER_LOCK_MAX) {
      const waiting = `${WAITING_PER_LOCK_MAX} of this tenant's changes are waiting already.`;
      throw new Fault('overloaded', `${waiting} Try again shortly.`, 1_000);
    }
    const done = line.last.then(() =>
      this.database.transaction(async (tx) => {
        await tx.lock(lock);
        return work(tx);
      }),
    );
    line.last = done.catch(() => undefined);
    line.length += 1;
    this.lines.set(lock, line);
    try {
      return await done;
    } finally {
      line.length -= 1;
      if (line.length === 0) this.lines.delete(lock);
    }
  }
}
