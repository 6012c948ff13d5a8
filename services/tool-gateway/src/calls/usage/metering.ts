import { randomUUID } from 'node:crypto';
import { type Clock, retryUntil } from '#concurrency';
import { type Budget, budgetsFor, type Money, moneyOf, showMoney } from '#config';
import type { ConfigCache } from '#config-cache';
import {
  type CallFinished,
  Fault,
  isFault,
  type LateReadings,
  type MeterReading,
} from '#contracts';
import {
  type BudgetLedger,
  newRecordId,
  renewalOf,
  type Shortfall,
  type Spender,
  type UsageEvents,
} from '#journal';
import { log } from '#telemetry';
import { lateReadingsOf } from '#tool-kit';
import { measureUsage } from '../call-metrics.ts';
import type { OwnedCall } from '../live-call.ts';
import { estimateOf } from './estimates.ts';
import { chargeFor, costAtMost, priceOfCall } from './pricing.ts';

const RESERVED_RETRY_MS = 1_000;
const LATE_PATIENCE_MS = 60_000;
const A_BUSY_SECOND = { wall_ms: 1_000, cpu_ms: 1_000 };

/** What a call's outcome records of its usage. */
export type Bill = Pick<CallFinished, 'usage' | 'cost'>;

const spenderOf = ({ stream, invocation }: OwnedCall): Spender => ({
  agentId: invocation.caller.context.agent_id,
  person: stream.person,
});

/** A call's own price is for its success. What it used is charged however it ended. */
export function billOf(call: OwnedCall, readings: MeterReading[], succeeded: boolean): Bill {
  const { prices } = call.invocation.snapshot.platform;
  const { usage, cost } = chargeFor(prices, readings);
  const total = cost + (succeeded ? priceOfCall(prices, call.tool.name) : 0n);
  return { usage, cost: total > 0n ? showMoney(total) : undefined };
}

/** Holds calls to their budgets: it reserves before a priced call, and settles after. */
export class Metering {
  constructor(
    private readonly ledger: BudgetLedger,
    private readonly events: UsageEvents,
    private readonly config: ConfigCache,
    private readonly clock: Clock,
  ) {}

  /**
   * Resolves with the reservation's id, or throws `quota_exceeded`. A call that is free, or under
   * no budget, has nothing to wait for.
   */
  reserve(call: OwnedCall): Promise<string> | undefined {
    const { snapshot } = call.invocation;
    if (budgetsFor(snapshot).length === 0) return undefined;
    const { prices } = snapshot.platform;
    const price = priceOfCall(prices, call.tool.name);
    const units = estimateOf(call);
    const amount = price + (units ? costAtMost(prices, units) : 0n);
    if (amount === 0n) return undefined;
    const { tenant, recordId } = call.stream;
    const reservation = { id: randomUUID(), recordId, amount, ...spenderOf(call) };
    return this.ledger.reserve(tenant, reservation, price).then((shortfall) => {
      if (shortfall) throw refusalOf(shortfall, price, prices.currency, this.clock.now());
      return reservation.id;
    });
  }

  /** `bill` is that of the committed outcome, and empty for a call that had no start. */
  settle(call: OwnedCall, { usage, cost }: Bill): Promise<void> | undefined {
    const { tenant } = call.stream;
    if (usage || cost) measureUsage(tenant, call.tool, usage, cost);
    const money = cost ? moneyOf(cost) : 0n;
    if (call.reservation) return this.ledger.settle(tenant, call.reservation, money);
    if (money > 0n) this.ledger.spend(tenant, spenderOf(call), money);
    return undefined;
  }

  /** For what a call has used that its outcome does not hold. */
  readonly recordLater = ({ invocation }: OwnedCall, readings: MeterReading[]): void => {
    if (readings.length === 0) return;
    const late = lateReadingsOf(invocation.recordId, invocation, readings);
    const giveUpAtMs = performance.now() + LATE_PATIENCE_MS;
    retryUntil(
      () => this.record(late),
      (error) => !isFault(error, 'unavailable') || performance.now() > giveUpAtMs,
    ).catch((error: unknown) => log.warn({ error }, "A call's usage went unrecorded"));
  };

  async record(late: LateReadings): Promise<void> {
    const { id, tenant, agent_id, tool } = late;
    const { platform } = await this.config.snapshot(tenant);
    const { usage = {}, cost } = chargeFor(platform.prices, late.readings);
    const data = { agent_id, tool, usage, cost: showMoney(cost) };
    const person = (await this.config.cipherOf(tenant)).person(late.user_id);
    const event = { tenant, id, at: this.clock.now(), person, data };
    const recordedAs = await this.events.metered(event, late.record_id || newRecordId());
    if (recordedAs === undefined) return;
    measureUsage(tenant, { name: tool }, usage, data.cost);
    if (cost === 0n) return;
    this.ledger.spend(tenant, { agentId: agent_id, person: recordedAs }, cost);
    await this.ledger.tell(tenant);
  }

  /** For a process that has reported: it ends when a new one would find its budget spent. */
  async causeToStop({
    tenant,
    agent_id,
    user_id,
    readings,
  }: LateReadings): Promise<string | undefined> {
    const snapshot = await this.config.snapshot(tenant);
    const { prices } = snapshot.platform;
    const isPriced =
      readings.some(({ units }) => units.wall_ms) && costAtMost(prices, A_BUSY_SECOND) > 0n;
    if (!isPriced || budgetsFor(snapshot).length === 0) return undefined;
    const person = (await this.config.cipherOf(tenant)).person(user_id);
    const budget = await this.ledger.spentOf(snapshot, { agentId: agent_id, person });
    if (!budget) return undefined;
    const renewal = renewalText(budget, this.clock.now());
    return `this ${nameOf(budget, prices.currency)} is spent. It renews at ${renewal}`;
  }
}

const nameOf = ({ per, amount, period }: Budget, currency: string): string =>
  `${per}'s budget of ${showMoney(moneyOf(amount))} ${currency} a ${period}`;

const renewalText = ({ period }: Budget, now: Date): string =>
  renewalOf(period, now).toISOString().replace('.000', '');

function refusalOf(
  { budget, account, isReserved }: Shortfall,
  price: Money,
  currency: string,
  now: Date,
): Fault {
  const show = (money: Money): string => `${showMoney(money)} ${currency}`;
  const amount = moneyOf(budget.amount);
  const name = `This ${nameOf(budget, currency)}`;
  const renewsAt = renewalOf(budget.period, now);
  const renewal = `It renews at ${renewalText(budget, now)}.`;
  if (isReserved) {
    const advice = 'Nothing ran. Try again when they have ended.';
    const message = `${name} has no room beside the calls that are running. ${advice} ${renewal}`;
    return new Fault('quota_exceeded', message, RESERVED_RETRY_MS);
  }
  const left = amount - account.spent;
  const state =
    left > 0n ? `has ${show(left)} left, and this call costs ${show(price)}` : 'is spent';
  return new Fault(
    'quota_exceeded',
    `${name} ${state}. Nothing ran. ${renewal} Tools that cost nothing still work.`,
    renewsAt.getTime() - now.getTime(),
  );
}
