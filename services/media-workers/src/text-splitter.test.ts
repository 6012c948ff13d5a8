import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { splitText } from './text-splitter.ts';

it('prefers the widest break', () => {
  expect(splitText('one two\n\na b c d', 12)).toEqual(['one two\n\n', 'a b c d']);
});

it('loses nothing, keeps to the size and never halves a character', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '😀', '。'), maxLength: 200 });
  const holds = fc.property(texts, fc.integer({ min: 2, max: 30 }), (text, sizeMax) => {
    const parts = splitText(text, sizeMax);
    expect(parts.join('')).toBe(text);
    expect(parts.filter((part) => part.length > sizeMax || /\p{Surrogate}/u.test(part))).toEqual(
      [],
    );
  });
  fc.assert(holds, { seed: 1 });
});
