import { afterEach, expect, it, jest } from '@jest/globals';
import { wholeNumber } from './options.ts';
import { pastTime } from './time-option.ts';

afterEach(() => void jest.restoreAllMocks());

it('takes a whole number up to its bound', () => {
  expect(['0', '10'].map(wholeNumber(10))).toEqual([0, 10]);
});

it.each(['11', '-1', '1.5', '1e1', '0x1', ''])('refuses the number %j', (text) => {
  expect(() => wholeNumber(10)(text)).toThrow('from 0 to 10');
});

it.each([
  ['90m', '2030-01-14T22:30:00.000Z'],
  ['2w', '2030-01-01T00:00:00.000Z'],
  ['999999w', '1970-01-01T00:00:00.000Z'],
  ['2029-06-01', '2029-06-01T00:00:00.000Z'],
  ['2029-06-01T02:00+02:00', '2029-06-01T00:00:00.000Z'],
])('reads the time %s as %s', (text, time) => {
  jest.spyOn(Date, 'now').mockReturnValue(Date.parse('2030-01-15'));
  expect(pastTime(text)).toBe(time);
});

it.each(['7', '1y', '-1d', 'yesterday', '2029-13-01', ''])('refuses the time %j', (text) => {
  expect(() => pastTime(text)).toThrow('Give a span');
});
