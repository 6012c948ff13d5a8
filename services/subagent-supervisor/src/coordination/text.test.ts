import { expect, it } from '@jest/globals';
import { cut, encodedBytes } from '#tool-kit';
import { cutToBytes } from './text.ts';

it('keeps text that fits, and never half of a word or a character', () => {
  expect(cut('just fits', 9)).toBe('just fits');
  expect(cut('use abcdefghijklmnop', 15)).toBe('use \n[cut short]');
  expect(cut('😀😀', 3)).toBe('😀\n[cut short]');
});

it('keeps most of a text that has no gaps', () => {
  expect(cut('x'.repeat(9_000), 4_000).length).toBeGreaterThan(3_400);
});

it.each(['\0', 'é', 'word '])('fits %j in a size as JSON', (unit) => {
  const bytes = encodedBytes(cutToBytes(unit.repeat(100_000), 20_000));
  expect(bytes).toBeLessThanOrEqual(20_000);
  expect(bytes).toBeGreaterThan(15_000);
});
