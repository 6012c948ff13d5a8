import { expect, it } from '@jest/globals';
import { moneyOf, readMoney, showMoney } from './money.ts';

it.each([
  ['12', '12'],
  ['0.50', '0.5'],
  ['.5', '0.5'],
  ['3.', '3'],
  ['1_000', '1000'],
  ['1e-7', '0.0000001'],
  ['2.5E3', '2500'],
  ['999999999999.000000000001', '999999999999.000000000001'],
])('reads %s as %s', (text, shown) => expect(showMoney(readMoney(text, 12)!)).toBe(shown));

it.each(['', '.', '-1', '$5', '1,50', '5 USD', '0x10', 'Infinity', '1e999', '1e-13'])(
  'refuses %j',
  (text) => expect(readMoney(text, 12)).toBeUndefined(),
);

it('adds without error', () => expect(showMoney(moneyOf('0.1') + moneyOf('0.2'))).toBe('0.3'));
