import { expect, it } from '@jest/globals';
import { money } from './money.ts';
import { daysOfMonth, everyDay, pastMonths } from './months.ts';

it('counts months and days in UTC, across a year and a leap day', () => {
  expect(pastMonths(new Date('2028-01-31T23:59:00Z')).slice(0, 3)).toEqual([
    '2027-12',
    '2027-11',
    '2027-10',
  ]);
  const items = [{ key: '2028-02-29', calls: 3 }] as any;
  const days = everyDay({ ...daysOfMonth('2028-02'), items });
  expect(days.map(({ used }) => used?.calls ?? 0)).toEqual([...Array(28).fill(0), 3]);
});

it.each([
  ['0', '0.00'],
  ['0.000000123', '0.00000012'],
  ['1234.5', '1,234.50'],
  ['90071992547409931.25', '90,071,992,547,409,931.25'],
])('shows the amount %s as %s', (amount, shown) => expect(money(amount)).toBe(shown));
