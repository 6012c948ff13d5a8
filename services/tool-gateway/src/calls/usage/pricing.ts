import { type Money, moneyOf, own, type Prices } from '#config';
import type { MeterReading, Units } from '#contracts';
import { GB } from '#journal';
import { fits } from '#policy-engine';

export interface Charge {
  usage?: Units;
  cost: Money;
}

const MILLION = 1_000_000;

/** For each unit, the key of its price, and how many of the unit that is the price of. */
const RATES: Record<keyof Units, [key: string, count: number]> = {
  cpu_ms: ['cpu_second', 1_000],
  wall_ms: ['wall_second', 1_000],
  storage_byte_days: ['gb_day', GB],
  input_tokens: ['million_input_tokens', MILLION],
  output_tokens: ['million_output_tokens', MILLION],
  images: ['image', 1],
  media_ms: ['second', 1_000],
  characters: ['million_characters', MILLION],
  searches: ['search', 1],
};

const callPrices = new WeakMap<Prices, Map<string, Money>>();

/** A tool's own entry wins, and then the longest pattern. */
export function priceOfCall(prices: Prices, tool: string): Money {
  const { calls } = prices;
  if (calls === undefined) return 0n;
  let known = callPrices.get(prices);
  if (!known) callPrices.set(prices, (known = new Map()));
  let price = known.get(tool);
  if (price === undefined) {
    const entries = typeof calls === 'string' ? { '*': calls } : calls;
    const patterns = Object.keys(entries).filter((pattern) => fits(pattern, tool));
    const [longest = ''] = patterns.sort().sort((one, other) => other.length - one.length);
    known.set(tool, (price = moneyOf(own(entries, tool) ?? own(entries, longest) ?? '0')));
  }
  return price;
}

/** A model's price wins over its provider's, one unit at a time. */
function ratesOf(prices: Prices, { provider, model = '' }: MeterReading): Record<string, string> {
  if (provider === undefined) return { ...prices.sandbox, ...prices.storage };
  const { models, ...rates } = own(prices.providers, provider) ?? {};
  return { ...rates, ...own(models, model) };
}

export function chargeFor(prices: Prices, readings: readonly MeterReading[]): Charge {
  const charge: Charge = { cost: 0n };
  for (const reading of readings) {
    const rates = ratesOf(prices, reading);
    for (const unit of Object.keys(RATES) as (keyof Units)[]) {
      // A tenant may choose its provider's address, and so what that reports.
      const used = Math.min(Math.round(reading.units[unit] ?? 0), countMaxOf(unit));
      if (!(used > 0)) continue;
      const [key, count] = RATES[unit];
      const usage = (charge.usage ??= {});
      usage[unit] = (usage[unit] ?? 0) + used;
      charge.cost += (moneyOf(rates[key] ?? '0') * BigInt(used)) / BigInt(count);
    }
  }
  return charge;
}

/** Far above any true reading, and low enough that no sum overflows. */
const countMaxOf = (unit: keyof Units): number =>
  unit.endsWith('_tokens') ? 1_000 * MILLION : Number.MAX_SAFE_INTEGER;

/** What the units would cost where they are dearest. */
export function costAtMost(prices: Prices, units: Units): Money {
  const ofProviders = Object.entries(prices.providers).flatMap(([provider, { models }]) =>
    ['', ...Object.keys(models)].map((model) => ({ units, provider, model })),
  );
  return [{ units }, ...ofProviders]
    .map((reading) => chargeFor(prices, [reading]).cost)
    .reduce((one, other) => (other > one ? other : one));
}
