import { expect, it } from '@jest/globals';
import { makeSnapshot } from '#config';
import { routeDelegation } from './delegation.rules.ts';

const agents = { a: {}, b: {}, c: {}, off: { enabled: false } };
const route = (links, chain, to) =>
  routeDelegation(makeSnapshot({ config: { agents, links } }), chain, to);
const refusal = (text) => ({
  ok: false,
  error: { code: 'denied', message: expect.stringContaining(text) },
});

it.each([
  ['outbound', true, false],
  ['inbound', false, true],
  ['bidirectional', true, true],
])('follows the direction %s', (direction, forwards, backwards) => {
  const links = [{ source: 'a', target: 'b', direction }];
  expect([route(links, ['a'], 'b').ok, route(links, ['b'], 'a').ok]).toEqual([forwards, backwards]);
});

it('refuses a disabled link, and says who can be called', () => {
  const links = [
    { source: 'a', target: 'b', status: 'disabled' },
    { source: 'a', target: 'c' },
  ];
  expect(route(links, ['a'], 'b')).toEqual(refusal('It may call: c.'));
});

it('refuses a disabled agent', () => {
  expect(route([{ source: 'a', target: 'off' }], ['a'], 'off')).toEqual(refusal('disabled'));
});

it('refuses a cycle of any length', () => {
  const links = [{ source: 'c', target: 'a' }];
  expect(route(links, ['a'], 'a')).toEqual(refusal('a > a'));
  expect(route(links, ['a', 'b', 'c'], 'a')).toEqual(refusal('a > b > c > a'));
  expect(route(links, ['b', 'c'], 'a').ok).toBe(true);
});
