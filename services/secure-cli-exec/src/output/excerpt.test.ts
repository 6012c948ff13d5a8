import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Scrubber } from '#scrubber';
import { excerptOf } from './excerpt.ts';

const SECRET = 'QZ'.repeat(12);
const finderOf = (...values: string[]) => {
  const scrubber = new Scrubber(values);
  return async (text: string) => scrubber.findSecrets(text);
};
const whole = (head: string) => ({ head, omittedBytes: 0, tail: '' });

it('leaves short output to the gateway', async () => {
  expect(await excerptOf(whole('short'), 5, finderOf())).toEqual({
    text: 'short',
    redactions: 0,
    isCut: false,
  });
});

it('keeps both ends and counts what it cut', async () => {
  const { text } = await excerptOf(
    { head: 'abcdef', omittedBytes: 100, tail: 'uvwxyz' },
    4,
    finderOf(),
  );
  expect(text).toMatch(/^ab\n\[108 bytes were cut here\..*\]\nyz$/);
});

it('shows no part of a secret, wherever the cuts fall', async () => {
  const findSecrets = finderOf(SECRET);
  const padding = fc.nat(150).map((count) => '. '.repeat(count));
  const property = fc.asyncProperty(padding, padding, async (before, after) => {
    const { text, isCut } = await excerptOf(whole(before + SECRET + after), 200, findSecrets);
    return !isCut || !/[QZ]/.test(text);
  });
  await fc.assert(property, { seed: 4, numRuns: 500 });
});

it('hides a value whose name was cut away', async () => {
  const value = ['hunter2', 'Hunter9x'].join('');
  const { text } = await excerptOf(
    whole(`${'. '.repeat(99)}password=${value}\n`),
    2 * value.length + 2,
    finderOf(),
  );
  expect(text).toMatch(/\n\[REDACTED\]\n$/);
});

it('splits no character', async () => {
  expect((await excerptOf(whole('😀'.repeat(9)), 6, finderOf())).text).toMatch(/^😀\n.*\n😀$/u);
});

it('withholds what could not be checked', async () => {
  const { text } = await excerptOf(whole(SECRET), 8, () => Promise.reject(new Error('down')));
  expect(text).toContain('withheld');
  expect(text).not.toContain('QZ');
});
