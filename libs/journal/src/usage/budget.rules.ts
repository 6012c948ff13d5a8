import { type Budget, type Money, moneyOf } from '#config';

/** Whose call it is. */
export interface Spender {
  agentId: string;
  person: string;
}

/** What one holder has spent in one period. */
export interface Account extends Pick<Budget, 'per' | 'period'> {
  key: string;
  spent: Money;
  reserved: Money;
  /** The largest budget that has been too small for a call. */
  exhausted?: Money;
}

export interface Shortfall {
  budget: Budget;
  account: Account;
  /** There would be room, but for what running calls have reserved. */
  isReserved: boolean;
}

const THRESHOLDS = [80, 100];

export const keyOf = (per: Budget['per'], { agentId, person }: Spender): string =>
  ({ tenant: '', agent: agentId, user: person })[per];

export function renewalOf(period: Budget['period'], now: Date): Date {
  const [year, month, day] = [now.getUTCFullYear(), now.getUTCMonth(), now.getUTCDate()];
  return new Date(period === 'day' ? Date.UTC(year, month, day + 1) : Date.UTC(year, month + 1));
}

const fits = (price: Money, left: Money): boolean => left > 0n && price <= left;

/**
 * What keeps a call from starting, the longest obstacle first. Only its own price must fit, since
 * what else it will use is unknown: a cautious guess must not lock away the end of a budget.
 */
export function shortfallsOf(
  price: Money,
  budgets: Budget[],
  accountOf: (budget: Budget) => Account,
): Shortfall[] {
  const rank = ({ isReserved, budget }: Shortfall): number =>
    isReserved ? 0 : budget.period === 'day' ? 1 : 2;
  return budgets
    .flatMap((budget) => {
      const account = accountOf(budget);
      const left = moneyOf(budget.amount) - account.spent;
      if (fits(price, left - account.reserved)) return [];
      return [{ budget, account, isReserved: fits(price, left) }];
    })
    .sort((one, other) => rank(other) - rank(one));
}

export const isExhausted = (amount: Money, { spent, exhausted = -1n }: Account): boolean =>
  spent >= amount || exhausted >= amount;

/** The percentages that have been reached. A budget that has refused a call has reached them all. */
export const thresholdsOf = (amount: Money, account: Account): number[] =>
  THRESHOLDS.filter(
    (percent) => isExhausted(amount, account) || account.spent * 100n >= amount * BigInt(percent),
  );
