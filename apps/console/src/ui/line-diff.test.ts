import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { aroundChanges, type DiffLine, diffLines } from './line-diff.ts';

const textWithout = (sign: string, lines: DiffLine[]) =>
  lines
    .filter((line) => line.sign !== sign)
    .map(({ text }) => text)
    .join('\n');
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `${index}`);

it('shows every line of both texts, in order', () => {
  const text = fc.array(fc.constantFrom('a', 'b', 'c', '')).map((lines) => lines.join('\n'));
  const property = fc.property(text, text, (before, after) => {
    const lines = diffLines(before, after);
    expect([textWithout('+', lines), textWithout('-', lines)]).toEqual([before, after]);
  });
  fc.assert(property, { seed: 1 });
});

it('loses nothing of texts that are too long to compare', () => {
  const [before, after] = [numbered(1_100).join('\n'), numbered(1_100).toReversed().join('\n')];
  const lines = diffLines(before, after);
  expect([textWithout('+', lines), textWithout('-', lines)]).toEqual([before, after]);
});

it('keeps three lines on each side of a change', () => {
  const lines = diffLines(numbered(20).join('\n'), numbered(20).with(10, 'x').join('\n'));
  const shown = aroundChanges(lines).map(({ sign, text }) => (sign + text).trim());
  expect(shown.join(' ')).toBe('… 7 8 9 -10 +x 11 12 13 …');
});
