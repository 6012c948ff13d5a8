import { expect, it } from '@jest/globals';
import { findRoom } from './connection-share.ts';

/** A letter for each connection's tenant, the longest idle first. A capital one is in a call. */
const occupantsOf = (letters: string) =>
  letters.split('').map((letter, lastUsedAtMs) => {
    const tenant = letter.toLowerCase();
    return { tenant, callCount: Number(letter !== tenant), lastUsedAtMs };
  });

it.each([
  ['a free place', 'aab', 'free'],
  ['its own longest idle once it has half', 'bAaa', 2],
  ['nothing of others once it has half', 'bbbAAA', 'full'],
  ['the longest idle of the tenant that has most', 'cabBbc', 2],
  ['its own rather than that of a tenant with no more', 'bcbcaa', 4],
  ['nothing that is in a call', 'BBBCCC', 'full'],
  ['an idle one when it has none', 'bcdefg', 0],
])('gives a tenant %s', (_story, letters, expected) => {
  const room = findRoom(occupantsOf(letters), 'a', 6);
  expect(typeof room === 'string' ? room : room.lastUsedAtMs).toBe(expected);
});
