import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Scrubber } from '#scrubber';
import { excerptOf } from './excerpt.ts';

const SECRET = 'QZ'.repeat(12);
const whole = (head: string) => ({ head, omittedBytes: 0, tail: '' });

it('leaves short output to the gateway', () => {
  expect(excerptOf(whole('short'), 5, new Scrubber())).toEqual({
    text: 'short',
    redactions: 0,
    isCut: false,
  });
});

it('keeps both ends and counts what it cut', () => {
  const { text } = excerptOf(
    { head: 'abcdef', omittedBytes: 100, tail: 'uvwxyz' },
    4,
    new Scrubber(),
  );
  expect(text).toMatch(/^ab\n\[108 bytes were cut here\..*\]\nyz$/);
});

it('shows no part of a secret, wherever the cuts fall', () => {
  const scrubber = new Scrubber([SECRET]);
  const padding = fc.nat(150).map((count) => '. '.repeat(count));
  const property = fc.property(padding, padding, (before, after) => {
    const { text, isCut } = excerptOf(whole(before + SECRET + after), 200, scrubber);
    return !isCut || !/[QZ]/.test(text);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

it('hides a value whose name was cut away', () => {
  const value = ['hunter2', 'Hunter9x'].join('');
  const { text } = excerptOf(
    whole(`${'. '.repeat(99)}password=${value}\n`),
    2 * value.length + 2,
    new Scrubber(),
  );
  expect(text).toMatch(/\n\[REDACTED\]\n$/);
});

it('splits no character', () => {
  expect(excerptOf(whole('😀'.repeat(9)), 6, new Scrubber()).text).toMatch(/^😀\n.*\n😀$/u);
});
