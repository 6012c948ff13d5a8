import { hash } from 'node:crypto';
import { Batcher, type Clock, Repeater } from '#concurrency';
import { type Budget, budgetsFor, type Money, moneyOf, showMoney, type Snapshot } from '#config';
import type { ConfigCache } from '#config-cache';
import { isFault } from '#contracts';
import type { Database, Transaction } from '#event-store';
import {
  abandonedReservations,
  BudgetAccounts,
  lockBudgets,
  type Reservation,
} from './budget-accounts.ts';
import {
  type Account,
  renewalOf,
  type Shortfall,
  shortfallsOf,
  type Spender,
  thresholdsOf,
} from './budget.rules.ts';
import type { UsageEvents } from './usage-events.ts';

const ROUND_MS = 1_000;
const BATCH_SIZE_MAX = 256;
const QUEUE_SIZE_MAX = 20_000;
const ANNOUNCED_KEPT_MAX = 10_000;

type Order =
  | { reserve: Reservation; price: Money }
  | { settle: string; cost: Money }
  | { spender: Spender; cost: Money };

/** Keeps spending within budgets on every replica. A tenant's concurrent calls share a commit. */
export class BudgetLedger {
  private readonly repeater = new Repeater('Settling budgets', ROUND_MS, () => this.round());
  private readonly batchers = new Map<string, Batcher<Order, Shortfall | undefined>>();
  /** By tenant and spender: costs that had no reservation, and that the accounts do not have yet. */
  private readonly untold = new Map<string, Map<string, { spender: Spender; cost: Money }>>();
  /** Only saves asking the database about an event that it has. */
  private readonly announced = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly events: UsageEvents,
    private readonly clock: Clock,
  ) {}

  start(): void {
    this.repeater.start();
  }

  async stop(): Promise<void> {
    await this.repeater.stop();
    await Promise.allSettled([...this.untold.keys()].map((tenant) => this.tell(tenant)));
  }

  /** Gives the reason instead if there is no room for `price`. */
  async reserve(
    tenant: string,
    reserve: Reservation,
    price: Money,
  ): Promise<Shortfall | undefined> {
    try {
      const asked = [this.tell(tenant), this.submit(tenant, { reserve, price })] as const;
      return (await Promise.all(asked))[1];
    } catch (error) {
      // It may have been committed, and would then stand in others' way for minutes.
      void this.settle(tenant, reserve.id, 0n);
      throw error;
    }
  }

  /** Never throws: what cannot be settled now is settled later, from the journal. */
  async settle(tenant: string, id: string, cost: Money): Promise<void> {
    await this.submit(tenant, { settle: id, cost }).catch(() => undefined);
  }

  /** For a cost that had no reservation. It is added in the background, so that no call waits. */
  spend(tenant: string, spender: Spender, cost: Money): void {
    let costs = this.untold.get(tenant);
    if (!costs) this.untold.set(tenant, (costs = new Map()));
    const key = `${spender.person} ${spender.agentId}`;
    costs.set(key, { spender, cost: cost + (costs.get(key)?.cost ?? 0n) });
  }

  /** Adds what `spend` was given to the accounts now. */
  async tell(tenant: string): Promise<void> {
    const costs = [...(this.untold.get(tenant)?.values() ?? [])];
    this.untold.delete(tenant);
    const telling = costs.map(({ spender, cost }) =>
      this.submit(tenant, { spender, cost }).catch((error: unknown) => {
        // A commit in doubt may so count twice, which errs on the budget's side.
        if (!isFault(error, 'not_found')) this.spend(tenant, spender, cost);
        throw error;
      }),
    );
    await Promise.all(telling);
  }

  /** The budget with nothing left that renews last, if there is one. */
  async spentOf(snapshot: Snapshot, spender: Spender): Promise<Budget | undefined> {
    const accounts = new BudgetAccounts(this.database, snapshot.tenant, this.clock.now());
    await accounts.load([spender]);
    const shortfalls = shortfallsOf(0n, budgetsFor(snapshot), (it) => accounts.of(it, spender));
    return shortfalls.find(({ isReserved }) => !isReserved)?.budget;
  }

  private async round(): Promise<void> {
    await Promise.all([...this.untold.keys()].map((tenant) => this.tell(tenant)));
    const abandoned = await abandonedReservations(this.database);
    await Promise.all(
      abandoned.map(({ tenant, id, cost }) => this.settle(tenant, id, moneyOf(cost))),
    );
  }

  private submit(tenant: string, order: Order): Promise<Shortfall | undefined> {
    let batcher = this.batchers.get(tenant);
    if (!batcher) {
      batcher = new Batcher({
        name: "a tenant's budgets",
        batchSizeMax: BATCH_SIZE_MAX,
        queueSizeMax: QUEUE_SIZE_MAX,
        flush: async (orders) => {
          const snapshot = await this.config.snapshot(tenant);
          return this.database.transaction((tx) => this.carryOut(tx, snapshot, orders));
        },
      });
      this.batchers.set(tenant, batcher);
    }
    return batcher.submit(order);
  }

  private async carryOut(
    tx: Transaction,
    snapshot: Snapshot,
    orders: Order[],
  ): Promise<(Shortfall | undefined)[]> {
    await lockBudgets(tx, snapshot.tenant);
    const now = this.clock.now();
    const accounts = new BudgetAccounts(tx, snapshot.tenant, now);
    const costs = new Map(orders.flatMap((it) => ('settle' in it ? [[it.settle, it.cost]] : [])));
    const released = await accounts.release([...costs.keys()]);
    const spending = [
      ...[...released].map(([id, spender]) => ({ spender, cost: costs.get(id) ?? 0n })),
      ...orders.filter((order) => 'spender' in order),
    ];
    const asking = orders.flatMap((order) => ('reserve' in order ? [order.reserve] : []));
    await accounts.load([...spending.map(({ spender }) => spender), ...asking]);
    for (const { spender, cost } of spending) accounts.spend(spender, cost);

    const answers = orders.map((order) => {
      if (!('reserve' in order)) return undefined;
      const shortfalls = shortfallsOf(order.price, budgetsFor(snapshot), (budget) =>
        accounts.of(budget, order.reserve),
      );
      if (shortfalls.length === 0) accounts.reserve(order.reserve);
      for (const { budget, account, isReserved } of shortfalls) {
        if (!isReserved) accounts.exhaust(account, moneyOf(budget.amount));
      }
      return shortfalls[0];
    });
    await accounts.save();
    for (const account of accounts.changed) await this.announce(tx, snapshot, account, now);
    return answers;
  }

  /** Once for each holder, period, amount and threshold. */
  private async announce(
    tx: Transaction,
    snapshot: Snapshot,
    account: Account,
    at: Date,
  ): Promise<void> {
    const { tenant, platform, naming_key } = snapshot;
    const { per, period, key } = account;
    const budgets = budgetsFor(snapshot).filter((it) => it.per === per && it.period === period);
    for (const amount of budgets.map((budget) => moneyOf(budget.amount))) {
      for (const percent of thresholdsOf(amount, account)) {
        const renews_at = renewalOf(period, at).toISOString();
        const what = { percent, per, period, amount: showMoney(amount), renews_at };
        const id = hash('sha256', JSON.stringify([naming_key, tenant, key, what]), 'base64url');
        if (this.announced.has(id)) continue;
        const data = {
          ...what,
          agent_id: per === 'agent' ? key : undefined,
          spent: showMoney(account.spent),
          currency: platform.prices.currency,
        };
        const person = per === 'user' ? key : '';
        await this.events.budgetReached(tx, { tenant, id, at, person, data });
        tx.afterCommit(() => {
          if (this.announced.size >= ANNOUNCED_KEPT_MAX) this.announced.clear();
          this.announced.add(id);
          this.events.wake();
        });
      }
    }
  }
}
