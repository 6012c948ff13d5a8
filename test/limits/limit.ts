import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from '@jest/globals';
import { PACKAGE_ROOT } from '#contracts';

export const KIB = 1024;
export const MIB = 1024 * KIB;

export const text = (length: number) => 'x'.repeat(length);
export const list = <Item>(length: number, item: (index: number) => Item) =>
  Array.from({ length }, (_, index) => item(index));

/** Pads a value with `x` until its JSON has exactly this many bytes. */
export const sized = <Value>(bytes: number, make: (padding: string) => Value) =>
  make(text(bytes - Buffer.byteLength(JSON.stringify(make('')))));

/** Tests for the limits of one page. Each quotes the page, so neither can change alone. */
export function limitsOf(page: string) {
  const words = fs.readFileSync(path.join(PACKAGE_ROOT, 'docs', page), 'utf8').replace(/\s+/g, ' ');
  const test = (quote: string, title: string, check: () => Promise<void>) =>
    it(`${page}: ${quote} (${title})`, async () => {
      expect(words.includes(quote)).toBe(true);
      await check();
    });
  const edge =
    (step: number) =>
    (quote: string, limit: number, refusal: RegExp, attempt: (amount: number) => unknown) =>
      test(quote, `takes ${limit}, refuses ${limit + step}`, async () => {
        const failureAt = async (amount: number) => {
          const { error } = ((await attempt(amount)) ?? {}) as any;
          return error ? `${error.code}: ${error.message}`.slice(0, 500) : 'taken';
        };
        expect(await failureAt(limit)).toBe('taken');
        expect(await failureAt(limit + step)).toMatch(refusal);
      });
  return {
    /** `attempt` gives a reply, which has an `error` if the amount was refused. */
    atMost: edge(1),
    atLeast: edge(-1),
    /** `keptOf` says how much of an amount was kept. */
    cutAt: (quote: string, limit: number, keptOf: (amount: number) => unknown) =>
      test(quote, `keeps ${limit}, and no more`, async () => {
        expect([await keptOf(limit), await keptOf(limit + 1)]).toEqual([limit, limit]);
      }),
  };
}
