import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import type { CapturedOutput } from '#sandbox';
import { Scrubber } from '#scrubber';
import { inParts, joinParts } from '#tool-kit';
import { excerptOf } from './excerpt.ts';

const SECRET = 'QZ'.repeat(12);
function shown(stream: CapturedOutput, charactersMax: number, scrubber = new Scrubber()) {
  const output = inParts(...excerptOf(stream, charactersMax));
  const { forLlm, redactions = 0 } = joinParts(output, scrubber);
  return { text: forLlm, redactions, isCut: output.parts !== undefined };
}
const whole = (head: string) => ({ head, omittedBytes: 0, tail: '' });

it('leaves short output to the gateway', () => {
  expect(shown(whole('short'), 5)).toEqual({
    text: 'short',
    redactions: 0,
    isCut: false,
  });
});

it('keeps both ends and counts what it cut', () => {
  const { text } = shown({ head: 'abcdef', omittedBytes: 100, tail: 'uvwxyz' }, 4);
  expect(text).toMatch(/^ab\n\[108 bytes were cut here\..*\]\nyz$/);
});

it('shows no part of a secret, wherever the cuts fall', () => {
  const scrubber = new Scrubber([SECRET]);
  const padding = fc.nat(150).map((count) => '. '.repeat(count));
  const property = fc.property(padding, padding, (before, after) => {
    const { text, isCut } = shown(whole(before + SECRET + after), 200, scrubber);
    return !isCut || !/[QZ]/.test(text);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

it('hides a value whose name was cut away', () => {
  const value = ['hunter2', 'Hunter9x'].join('');
  const { text } = shown(whole(`${'. '.repeat(99)}password=${value}\n`), 2 * value.length + 2);
  expect(text).toMatch(/\n\[REDACTED\]\n$/);
});

it('splits no character', () => {
  expect(shown(whole('😀'.repeat(9)), 6).text).toMatch(/^😀\n.*\n😀$/u);
});

it('withholds what was cut from a gateway that knows no parts', () => {
  const { forLlm } = inParts(...excerptOf(whole(SECRET), 8));
  expect(forLlm).toContain('withheld');
  expect(forLlm).not.toContain('QZ');
});
