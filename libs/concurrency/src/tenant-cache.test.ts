import { afterEach, expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import { TenantCache } from './tenant-cache.ts';

const KB = 1_000;
afterEach(() => void jest.useRealTimers());

it("never gives one tenant another's entry", () => {
  const cache = new TenantCache<string>(100 * KB);
  cache.set('a', 'b/key', 'secret', KB);
  expect([cache.get('b', 'b/key'), cache.get('a/b', 'key')]).toEqual([undefined, undefined]);
});

it('lets a tenant use free room, and takes it back for another', () => {
  const cache = new TenantCache<number>(100 * KB);
  const held = (tenant: string) =>
    Array.from({ length: 50 }, (_, key) => cache.get(tenant, `${key}`)).filter(Boolean).length;
  const fill = (tenant: string, count: number) => {
    for (let key = 0; key < count; key += 1) cache.set(tenant, `${key}`, 1, 9.5 * KB);
  };
  fill('greedy', 50);
  expect(held('greedy')).toBe(10);
  fill('modest', 4);
  fill('greedy', 50);
  expect([held('greedy'), held('modest')]).toEqual([6, 4]);
});

it('drops the least recently used, the idle, and what could never fit', () => {
  jest.useFakeTimers();
  const cache = new TenantCache<string>(25 * KB, 1_000);
  for (const key of ['used', 'old']) cache.set('t', key, key, 10 * KB);
  cache.get('t', 'used');
  cache.set('t', 'new', 'new', 10 * KB);
  cache.set('t', 'huge', 'huge', 25 * KB);
  const held = () => ['used', 'old', 'new', 'huge'].filter((key) => cache.get('t', key));
  expect(held()).toEqual(['used', 'new']);
  jest.advanceTimersByTime(1_000);
  expect([held(), cache.bytes]).toEqual([[], 0]);
});

it('stays within its bytes whatever is put in', () => {
  const name = fc.constantFrom('a', 'b', 'c', 'd');
  const sets = fc.array(fc.tuple(name, name, fc.nat(60 * KB)), { size: 'medium' });
  const property = fc.property(sets, (steps) => {
    const cache = new TenantCache<number>(50 * KB);
    for (const [tenant, key, bytes] of steps) {
      cache.set(tenant, key, bytes, bytes);
      expect(cache.bytes).toBeLessThanOrEqual(50 * KB);
    }
    for (const [tenant, key] of steps) cache.delete(tenant, key);
    expect(cache.bytes).toBe(0);
  });
  fc.assert(property, { seed: 1 });
});
