import { timingSafeEqual } from 'node:crypto';
import type { Clock } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { Fault, type KeyScope } from '#contracts';
import {
  type Cipher,
  type Database,
  type DomainEvent,
  type Entry,
  type EventStore,
  Ledger,
  type Place,
  type SerialTransactions,
  type Sql,
  type Transaction,
} from '#event-store';
import type { Changes } from './changes.ts';
import { idOf } from './ids.ts';
import { covers } from './key-scope.ts';

export const OPEN_PER_TENANT_MAX = 10_000;
const PASSED_PER_LOOK_MAX = 50;
const LEASE_MS = 30_000;
const LEASE_MS_MIN = 1_000;
const LEASE_MS_MAX = 600_000;

interface Leased {
  order: { agent_id: string; person: string };
  attempt: number;
}

/** Where an order goes in its tenant's queue. */
interface Slot<Item> extends Place {
  /** What an earlier order with the same key gave. */
  known?: Item;
  position: number;
  isFull: boolean;
}

export interface Claimant<Item> {
  /** The id of the item that is to go next. */
  next: (sql: Sql) => Promise<string | undefined>;
  /** Gives nothing for an item that it has ended instead. */
  claim: (tx: Transaction, place: Place) => Promise<Item | undefined>;
}

export function leaseMsOf(asked: number | undefined): number {
  if (!asked) return LEASE_MS;
  if (asked >= LEASE_MS_MIN && asked <= LEASE_MS_MAX) return asked;
  throw new Fault('bad_request', `lease_ms must be from ${LEASE_MS_MIN} to ${LEASE_MS_MAX}.`);
}

/** A lease names one attempt and is signed, so it is stored nowhere and appears in no event. */
const leaseOf = (cipher: Cipher, id: string, attempt: number): string =>
  `${attempt}.${cipher.digest('lease', `${id}/${attempt}`).slice(0, 22)}`;

/** Items that wait in order, and that one worker at a time holds under a lease. */
export abstract class LeasedQueue<
  State extends Leased,
  Change,
  Event extends DomainEvent,
> extends Ledger<State, Change & { nowMs: number }, Event> {
  protected abstract readonly topicOf: (tenant: string) => string;

  constructor(
    events: EventStore,
    serial: SerialTransactions,
    database: Database,
    clock: Clock,
    protected readonly config: ConfigCache,
    protected readonly changes: Changes,
  ) {
    super(events, serial, database, clock);
  }

  /** Does what time calls for. */
  abstract lapse(tx: Transaction, place: Place): Promise<unknown>;

  apply(tx: Transaction, place: Place, change: Change): Promise<Entry<State>> {
    return this.execute(tx, place, { ...change, nowMs: this.nowMs });
  }

  /** For a change that concerns no other item, and so need not wait for the tenant's lock. */
  applyAlone(place: Place, change: Change): Promise<Entry<State>> {
    return this.database.transaction((tx) => this.apply(tx, place, change));
  }

  findByKey(sql: Sql, tenant: string, key: string): Promise<Entry<State> | undefined> {
    return this.find(sql, tenant, idOf(this.decider.streamType, tenant, key));
  }

  async take(
    tenant: string,
    { next, claim }: Claimant<Entry<State>>,
  ): Promise<Entry<State> | undefined> {
    // An idle worker's look takes no lock.
    if (!(await next(this.database))) return undefined;
    return this.transact(tenant, async (tx) => {
      for (let passed = 0; passed < PASSED_PER_LOOK_MAX; passed += 1) {
        const id = await next(tx);
        if (!id) break;
        const item = await claim(tx, { tenant, id });
        if (item) return item;
      }
      return undefined;
    });
  }

  /**
   * Takes what is ready now. Otherwise it waits until something is, and leaves that where it is: the
   * gateway asks again, if its caller is still there.
   */
  async takeOrWait(
    tenant: string,
    waitMs: number,
    claimant: Claimant<Entry<State>>,
  ): Promise<Entry<State> | undefined> {
    let taking: Promise<Entry<State> | undefined> | undefined;
    await this.changes.until<unknown>(this.topicOf(tenant), { waitMs }, () =>
      taking ? claimant.next(this.database) : (taking = this.take(tenant, claimant)),
    );
    return taking;
  }

  async leaseFor({ tenant, id, attempt }: Entry<State>): Promise<string> {
    return leaseOf(await this.config.cipherOf(tenant), id, attempt);
  }

  /** Another agent's or user's item looks missing to a key that is limited to chosen ones. */
  async visible(scope: KeyScope, id: string): Promise<Entry<State>> {
    if (!id) throw new Fault('bad_request', `${this.decider.streamType}_id is required.`);
    const item = await this.get(this.database, scope.tenant, id);
    const { agent_id, person } = item.order;
    if (!covers(scope, agent_id) || person !== (scope.person ?? person)) throw this.missing();
    return item;
  }

  /** The item, and the attempt that the lease was given for: -1 if it was never given. */
  async heldUnder(
    scope: KeyScope,
    id: string,
    lease: string,
  ): Promise<{ held: Entry<State>; attempt: number }> {
    const held = await this.visible(scope, id);
    if (!lease) throw new Fault('bad_request', 'lease is required: send the one from the claim.');
    const attempt = Number.parseInt(lease, 10);
    const given = Buffer.from(lease);
    const genuine = Buffer.from(await this.leaseFor({ ...held, attempt }));
    const isGenuine = given.length === genuine.length && timingSafeEqual(given, genuine);
    return { held, attempt: isGenuine ? attempt : -1 };
  }

  /** Takes the tenant's lock, under which the slot stays free for `add`. */
  protected async slotFor(
    tx: Transaction,
    tenant: string,
    key: string,
  ): Promise<Slot<Entry<State>>> {
    const id = idOf(this.decider.streamType, tenant, key);
    await this.lock(tx, tenant);
    const items = `${this.table} WHERE tenant = $1`;
    const [queue] = await tx.query<{ last: number | null; open: number; is_known: boolean }>(
      `SELECT (SELECT max(position) FROM ${items}) AS last,
              (SELECT count(*) FROM ${items} AND is_open) AS open,
              EXISTS (SELECT FROM ${items} AND id = $2) AS is_known`,
      [tenant, id],
    );
    return {
      tenant,
      id,
      known: queue?.is_known ? await this.get(tx, tenant, id) : undefined,
      position: (queue?.last ?? 0) + 1,
      isFull: (queue?.open ?? 0) >= OPEN_PER_TENANT_MAX,
    };
  }

  protected add(tx: Transaction, slot: Slot<unknown>, change: Change): Promise<Entry<State>> {
    return this.execute(tx, slot, { ...change, nowMs: this.nowMs }, { isNew: true });
  }
}
