import { z } from 'zod';
import { moneyOf, PRICE_DECIMALS_MAX, readMoney } from '../money.ts';
import { spellings } from './common.schema.ts';

const AMOUNT_MAX = '1000000000000';
const PRICED_NAMES_MAX = 1_000;
const BUDGETS_MAX = 16;

const isAmount = (text: string): boolean =>
  (readMoney(text, PRICE_DECIMALS_MAX) ?? Infinity) <= moneyOf(AMOUNT_MAX);

/** Text, so that a number keeps the digits that it was written with. */
const amount = z
  .string()
  .refine(
    isAmount,
    `must be an amount such as 25 or 0.0004, with no currency, sign or comma, at most ${PRICE_DECIMALS_MAX} decimals, and up to ${AMOUNT_MAX}`,
  )
  .meta({ decimal: true });

const byName = <Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> =>
  z
    .record(z.string().min(1).max(256), value)
    .refine(
      (entries) => Object.keys(entries).length <= PRICED_NAMES_MAX,
      `must have at most ${PRICED_NAMES_MAX} entries`,
    );

const unitPrices = z
  .strictObject({
    million_input_tokens: amount,
    million_output_tokens: amount,
    million_characters: amount.describe('Of text that is spoken.'),
    image: amount.describe('Each that is generated.'),
    second: amount.describe('Of generated video or audio.'),
    search: amount,
  })
  .partial();

export const prices = z
  .strictObject({
    currency: z
      .string()
      .regex(/^\p{L}{1,16}$/u, 'must be one word, such as USD or credits')
      .default('USD')
      .describe('Only a label: nothing is converted.'),
    calls: z
      .union([amount, byName(amount)])
      .optional()
      .describe("Of a call that succeeds: one amount, or one for each tool's name or pattern."),
    sandbox: z.strictObject({ cpu_second: amount, wall_second: amount }).partial().prefault({}),
    storage: z.strictObject({ gb_day: amount }).partial().prefault({}),
    providers: byName(unitPrices.extend({ models: byName(unitPrices).default({}) })).default({}),
  })
  .meta(spellings({ tools: 'calls', per_call: 'calls' }));
export type Prices = z.output<typeof prices>;

const budget = z.strictObject({
  amount,
  period: z.enum(['day', 'month']).describe('By the calendar, in UTC.'),
  per: z.enum(['tenant', 'agent', 'user']).default('tenant').describe('Who each has this amount.'),
});
export type Budget = z.output<typeof budget>;

export const budgets = z
  .array(budget)
  .max(BUDGETS_MAX)
  .default([])
  .describe("All of them hold. The platform's hold for each tenant.");
