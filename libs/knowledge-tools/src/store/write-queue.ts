import type { Database, Transaction } from '#event-store';
import { FileLocks } from '#file-tools';

/** Postgres does the locking. Queueing here keeps waiters from holding a connection each. */
export class WriteQueue {
  private readonly turns = new FileLocks((_key, work) => work());

  constructor(private readonly database: Database) {}

  transact<Value>(
    tenant: string,
    key: readonly unknown[],
    work: (tx: Transaction) => Promise<Value>,
  ): Promise<Value> {
    return this.turns.hold(tenant, JSON.stringify([tenant, key]), () =>
      this.database.transaction(work),
    );
  }
}
