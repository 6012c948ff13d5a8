import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { KeyedQueue } from './keyed-queue.ts';

it('keeps the order of one key, also past a failure, and lets other keys by', async () => {
  const queue = new KeyedQueue();
  const ran: string[] = [];
  let fail!: (error: Error) => void;
  const held = new Promise((_resolve, reject) => (fail = reject));
  const first = queue.run('a', () => held);
  const rest = ['a1', 'a2'].map((name) => queue.run('a', async () => ran.push(name)));
  await queue.run('b', async () => ran.push('b'));
  expect([ran, queue.sizeOf('a'), queue.sizeOf('b')]).toEqual([['b'], 3, 0]);

  fail(new Error('broken'));
  await expect(first).rejects.toThrow('broken');
  await Promise.all(rest);
  expect([ran, queue.sizeOf('a')]).toEqual([['b', 'a1', 'a2'], 0]);
});

it("runs work that waited in its own caller's trace", async () => {
  const queue = new KeyedQueue();
  const trace = new AsyncLocalStorage<number>();
  const work = () => setImmediate(trace.getStore());
  const seen = [1, 2, 3].map((id) => trace.run(id, () => queue.run('a', work)));
  expect(await Promise.all(seen)).toEqual([1, 2, 3]);
});
