import { expect, it } from '@jest/globals';
import { WrongKeys } from './wrong-keys.ts';

function setUp(wait = () => Promise.resolve()) {
  const time = { nowMs: 0 };
  const delays: number[] = [];
  const wrongKeys = new WrongKeys({ now: () => new Date(time.nowMs) }, (ms) => {
    delays.push(ms);
    return wait();
  });
  const send = (source: string, count = 1) =>
    Promise.all(Array.from({ length: count }, () => wrongKeys.slow(source)));
  return { time, delays, send };
}

it('answers ten at once, then ever later, up to a second', async () => {
  const { delays, send } = setUp();
  await send('192.0.2.1', 10);
  expect(delays).toEqual([]);
  await send('192.0.2.1', 40);
  expect([...delays.slice(0, 2), delays.at(-1)]).toEqual([50, 100, 1_000]);
});

it('forgives a source that stops', async () => {
  const { time, delays, send } = setUp();
  await send('192.0.2.1', 100);
  time.nowMs += 180_000;
  await send('192.0.2.1', 10);
  expect(delays).toHaveLength(90);
});

it.each([
  ['192.0.2.1', '192.0.2.2', 0],
  ['192.0.2.1', '::ffff:192.0.2.1', 1],
  ['2001:db8::1', '2001:db8::2', 1],
  ['2001:db8::1', '2001:db8:0:1::1', 0],
])('after %s has had its share, holds %s back %i times', async (first, second, count) => {
  const { delays, send } = setUp();
  await send(first, 10);
  await send(second);
  expect(delays).toHaveLength(count);
});

it('holds only so many of one source', async () => {
  const { send } = setUp(() => new Promise(() => undefined));
  void send('192.0.2.1', 10 + 256);
  await expect(send('192.0.2.1')).rejects.toMatchObject({ code: 'rate_limited' });
  await send('192.0.2.2');
});
