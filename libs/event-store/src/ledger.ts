import type { Clock } from '#concurrency';
import { type Fault, unwrap } from '#contracts';
import type { Database, Sql, Transaction } from './database/database.ts';
import type { SerialTransactions } from './database/serial-transactions.ts';
import type { Decider, DomainEvent, Stream } from './decider.ts';
import type { EventStore } from './event-store.ts';

const PRUNE_SIZE_MAX = 200;
const ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export const isId = (text: string): boolean => ID.test(text);

export interface Place {
  tenant: string;
  id: string;
}

export type Entry<State> = State & Place;

/**
 * The one way to read and change a kind of thing of which a tenant has many, each a stream. Rules
 * that span several of them hold under the tenant's lock, on any number of replicas.
 */
export abstract class Ledger<State extends object, Command, Event extends DomainEvent> {
  /** The projection that has a row for each stream, keyed by `tenant` and `id`. */
  abstract readonly table: `${string}.${string}`;
  protected abstract readonly decider: Decider<State | undefined, Command, Event>;
  /** Replicas of different releases exclude each other by it, so it never changes. */
  protected abstract readonly lockName: string;
  protected abstract readonly missing: () => Fault;

  constructor(
    private readonly events: EventStore,
    private readonly serial: SerialTransactions,
    protected readonly database: Database,
    private readonly clock: Clock,
  ) {}

  get nowMs(): number {
    return this.clock.now().getTime();
  }

  /** A transaction under the tenant's lock. */
  transact<Value>(tenant: string, work: (tx: Transaction) => Promise<Value>): Promise<Value> {
    return this.serial.run(`${this.lockName}/${tenant}`, work);
  }

  lock(tx: Transaction, tenant: string): Promise<void> {
    return tx.lock(`${this.lockName}/${tenant}`);
  }

  /** In the order of the ids, leaving out what does not exist. */
  async findAll(sql: Sql, tenant: string, ids: string[]): Promise<Entry<State>[]> {
    const loaded = await this.events.loadAll(sql, this.decider, tenant, ids.filter(isId));
    return ids.flatMap((id) => {
      const state = loaded.get(id)?.state;
      return state ? [{ ...state, tenant, id }] : [];
    });
  }

  async find(sql: Sql, tenant: string, id: string): Promise<Entry<State> | undefined> {
    return (await this.findAll(sql, tenant, [id]))[0];
  }

  async get(sql: Sql, tenant: string, id: string): Promise<Entry<State>> {
    const entry = await this.find(sql, tenant, id);
    if (!entry) throw this.missing();
    return entry;
  }

  async getAll(
    sql: Sql,
    tenant: string,
    rows: (string | { id: string })[],
  ): Promise<Entry<State>[]> {
    const ids = rows.map((row) => (typeof row === 'string' ? row : row.id));
    const entries = await this.findAll(sql, tenant, ids);
    if (entries.length < ids.length) throw this.missing();
    return entries;
  }

  traceOf(place: Place): Promise<string | undefined> {
    return this.events.traceOf(this.database, this.decider.streamType, place);
  }

  /**
   * Deletes some streams that are published whole and have had no event since `beforeMs`, and says
   * how many. `isOver` is SQL about the row `old`, in which `$1` is the tenant and `$2` `beforeMs`.
   */
  async prune(tenant: string, beforeMs: number, isOver: string): Promise<number> {
    const events = `${this.table.split('.')[0]}.events`;
    const key = `'${this.decider.streamType}/' || $1 || '/' || old.id`;
    const old = `SELECT id, ${key} AS key FROM ${this.table} old WHERE tenant = $1 AND ${isOver}
      AND NOT EXISTS (SELECT FROM ${events}
        WHERE stream_id = ${key} AND at >= to_timestamp($2::bigint / 1000.0))
      AND NOT EXISTS (SELECT FROM ${events}_outbox WHERE ${key} = ANY(stream_ids))`;
    // The search takes no lock. What it found is judged again under the tenant's.
    const search = `${old} LIMIT ${PRUNE_SIZE_MAX}`;
    const found = await this.database.query<{ id: string }>(search, [tenant, beforeMs]);
    if (found.length === 0) return 0;
    const rows = await this.transact(tenant, (tx) =>
      tx.query(
        `WITH doomed AS (${old} AND id = ANY($3)),
           history AS (DELETE FROM ${events} WHERE stream_id IN (SELECT key FROM doomed))
         DELETE FROM ${this.table} WHERE tenant = $1 AND id IN (SELECT id FROM doomed) RETURNING 1`,
        [tenant, beforeMs, found.map(({ id }) => id)],
      ),
    );
    return rows.length;
  }

  /** Loads, decides, appends and projects. A refusal is thrown. */
  protected async execute(
    tx: Transaction,
    { tenant, id, userId }: Stream,
    command: Command,
    options?: { isNew: boolean },
  ): Promise<Entry<State>> {
    const { state, before, events } = unwrap(
      await this.events.execute(tx, this.decider, { tenant, id, userId }, command, options),
    );
    if (!state) throw this.missing();
    const entry = { ...state, tenant, id };
    if (events.length > 0) await this.follow?.(tx, entry, events, before);
    return entry;
  }

  /** What else must commit with these events. */
  protected follow?(
    tx: Transaction,
    entry: Entry<State>,
    events: Event[],
    before: State | undefined,
  ): Promise<void>;
}
