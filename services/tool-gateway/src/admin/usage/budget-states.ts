import type { Clock } from '#concurrency';
import { type Budget, budgetsFor, moneyOf, showMoney, type Snapshot } from '#config';
import type { ConfigCache } from '#config-cache';
import type { BudgetState } from '#contracts';
import type { Database } from '#event-store';
import {
  BudgetAccounts,
  isExhausted,
  renewalOf,
  spendingTenants,
  type UsageReader,
} from '#journal';
import { ATTRIBUTE, gauge } from '#telemetry';

const HOLDERS_MAX = 100;
const RATIO_STEPS = 10_000n;

const largestFirst = (one: Budget, other: Budget): number =>
  moneyOf(one.amount) > moneyOf(other.amount) ? -1 : 1;

/** Says how budgets stand, in reports and as a metric. */
export class BudgetStates {
  private withdrawGauge?: () => void;

  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly reader: UsageReader,
    private readonly clock: Clock,
  ) {}

  start(): void {
    this.withdrawGauge = gauge(
      'toolplane.budget.used.ratio',
      'How much of a budget is spent, by the holder who has spent most',
      async (observe) => {
        const spending = await spendingTenants(this.database);
        for (const tenant of (await this.config.tenants()).filter((each) => spending.has(each))) {
          // Of two budgets with the same labels the last counts, so that must be the smaller.
          const budgets = budgetsFor(await this.config.snapshot(tenant)).sort(largestFirst);
          for (const budget of budgets) {
            const { per, period } = budget;
            const ratio = await this.ratioOf(tenant, budget);
            observe(ratio, { [ATTRIBUTE.tenant]: tenant, per, period });
          }
        }
      },
    );
  }

  stop(): void {
    this.withdrawGauge?.();
  }

  of(snapshot: Snapshot): Promise<BudgetState[]> {
    return Promise.all(budgetsFor(snapshot).map((budget) => this.stateOf(snapshot.tenant, budget)));
  }

  private async stateOf(tenant: string, budget: Budget): Promise<BudgetState> {
    const { per, period } = budget;
    const now = this.clock.now();
    const amount = moneyOf(budget.amount);
    const accounts = await new BudgetAccounts(this.database, tenant, now).largest(
      budget,
      HOLDERS_MAX,
    );
    const keys = accounts.map(({ key }) => (per === 'tenant' ? tenant : key));
    const names = per === 'user' ? await this.reader.usersOf(tenant, keys) : keys;
    return {
      per,
      period,
      amount: showMoney(amount),
      renews_at: renewalOf(period, now).toISOString(),
      holders: accounts.map((account, index) => ({
        key: names[index] ?? '',
        spent: showMoney(account.spent),
        reserved: showMoney(account.reserved),
        is_exhausted: isExhausted(amount, account),
      })),
    };
  }

  private async ratioOf(tenant: string, budget: Budget): Promise<number> {
    const accounts = new BudgetAccounts(this.database, tenant, this.clock.now());
    const largest = await accounts.largest(budget, HOLDERS_MAX);
    const amount = moneyOf(budget.amount);
    const steps = amount > 0n ? ((largest[0]?.spent ?? 0n) * RATIO_STEPS) / amount : 0n;
    const least = largest.some((account) => isExhausted(amount, account)) ? 1 : 0;
    return Math.max(Number(steps) / Number(RATIO_STEPS), least);
  }
}
