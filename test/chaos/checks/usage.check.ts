import { type Money, moneyOf, showMoney } from '#config';
import type { Event, Evidence } from '../evidence.ts';
import { PRICES } from '../tenants.ts';
import { acceptedIn, groupBy } from './tally.ts';

interface Charge {
  tenant: string;
  tool: string;
  month: string;
  cost: Money;
  /** Missing for units that were reported apart from an outcome. */
  call?: { id: string; outcome: string };
}

const monthOf = (at: Date) => at.toISOString().slice(0, 7);
const costOf = (charges: Charge[] = []) => charges.reduce((sum, { cost }) => sum + cost, 0n);

/** Worked out from the events alone, with none of the product's queries. */
function chargesIn(events: Event[]): Charge[] {
  const chargeOf = ({ tenant, at, data }: Event, tool: string) => ({
    tenant,
    tool,
    month: monthOf(at),
    cost: moneyOf(data.cost ?? '0'),
  });
  const ran = acceptedIn(events).filter((stream) =>
    stream.some(({ type }) => /started|approved/.test(type)),
  );
  return [
    ...ran.flatMap((stream) => {
      const { call_id: id, tool } = stream[0]!.data;
      const ends = stream.filter(({ type }) => type === 'call.finished');
      return ends.map((end) => ({
        ...chargeOf(end, tool),
        call: { id, outcome: end.data.outcome },
      }));
    }),
    ...events
      .filter(({ type }) => type === 'usage.metered')
      .map((it) => chargeOf(it, it.data.tool)),
  ];
}

export function* noBudgetPassed({ calls, events }: Evidence) {
  const users = new Map(calls.map(({ id, request }) => [id, request.context.user_id]));
  const charges = chargesIn(events).filter(({ tenant, call }) => tenant === 'thrifty' && call);
  for (const [user, own] of groupBy(charges, ({ call }) => users.get(call!.id)!)) {
    // Prices of units may pass it by one call's reservation.
    const slack = own.some(({ tool }) => tool === 'create_image') ? moneyOf(PRICES.image) : 0n;
    const months = BigInt(new Set(own.map(({ month }) => month)).size);
    const bound = (moneyOf(PRICES.budget) + slack) * months;
    if (costOf(own) > bound)
      yield `${user} spent ${showMoney(costOf(own))}, and the bound is ${showMoney(bound)}`;
  }
}

export function* usageEqualsJournal({ events, usage }: Evidence) {
  const charges = chargesIn(events);
  const prices = { mcp_bank__pay: PRICES.pay, create_image: PRICES.image };
  for (const { tool, cost, call } of charges) {
    if (call?.outcome === 'ok' && tool in prices && cost !== moneyOf(prices[tool]))
      yield `${call.id} was charged ${showMoney(cost)}, and its price is ${prices[tool]}`;
  }

  const line = (calls: number, cost: Money) => `${calls} calls for ${showMoney(cost)}`;
  for (const [tenant, { items, budgets }] of usage) {
    const own = charges.filter((charge) => charge.tenant === tenant);
    const byTool = groupBy(own, ({ tool }) => tool);
    const reported = new Map<string, any>(items.map((item) => [item.key, item]));
    for (const tool of new Set([...byTool.keys(), ...reported.keys()])) {
      const { calls = 0, cost = '0' } = reported.get(tool) ?? {};
      const counted = byTool.get(tool) ?? [];
      const said = line(Number(calls), moneyOf(cost));
      const truth = line(counted.filter(({ call }) => call).length, costOf(counted));
      if (said !== truth)
        yield `${tenant}'s report has ${said} under ${tool}, and the journal ${truth}`;
    }
    // A budget starts afresh with the month.
    if (new Set(events.map(({ at }) => at.getUTCMonth())).size > 1) continue;
    for (const { holders } of budgets.filter(({ per }) => per === 'tenant')) {
      const spent = holders[0]?.spent ?? '0';
      if (moneyOf(spent) !== costOf(own))
        yield `${tenant}'s budget has counted ${spent}, and the journal ${showMoney(costOf(own))}`;
    }
  }
}
