import { expect, it } from '@jest/globals';
import { headOf, tailOf } from './index.ts';

it.each(['a', '😀', '👍🏽', '🇯🇵', '👩‍👩‍👧', 'e\u0301', '1️⃣'])('never cuts %s apart', (character) => {
  const text = character.repeat(40);
  for (let length = 0; length <= text.length; length += 1) {
    const whole = character.repeat(Math.floor(length / character.length));
    expect([headOf(text, length), tailOf(text, length)]).toEqual([whole, whole]);
  }
});

it('cuts an endless character between its code points', () => {
  const text = `a${'\u{e0100}'.repeat(500)}`;
  expect(headOf(text, 100)).toBe(text.slice(0, 99));
  expect(tailOf(text, 101)).toBe(text.slice(-100));
});
