import { expect, it } from '@jest/globals';
import { Batcher } from './batcher.ts';

function doubler(queueSizeMax = 100) {
  const flushes: number[][] = [];
  const flush = async (items: number[]) => {
    flushes.push(items);
    if (items.includes(13)) throw new Error('unlucky');
    return items.map((item) => item * 2);
  };
  const batcher = new Batcher({ name: 'doubling', batchSizeMax: 3, queueSizeMax, flush });
  const submitAll = (items) =>
    Promise.all(
      items.map((item) => batcher.submit(item).catch((error) => error.code ?? error.message)),
    );
  return { flushes, submitAll };
}

it('lets concurrent items share flushes of bounded size', async () => {
  const { flushes, submitAll } = doubler();
  expect(await submitAll([1, 2, 3, 4])).toEqual([2, 4, 6, 8]);
  expect(flushes).toEqual([[1, 2, 3], [4]]);
});

it('splits a long queue, and sends the second part before it answers the first', async () => {
  const order: string[] = [];
  const flush = async (items: number[]) => (order.push(`send ${items.length}`), items);
  const limits = { batchSizeMax: 10, splitAbove: 3, queueSizeMax: 10 };
  const batcher = new Batcher({ name: 'echoing', ...limits, flush });
  const [first, ...rest] = [1, 2, 3, 4, 5, 6, 7].map((item) => batcher.submit(item));
  await Promise.all([first!.then(() => order.push('answer')), ...rest]);
  expect(order).toEqual(['send 4', 'send 3', 'answer']);
});

it('does not let one item fail its neighbours', async () => {
  expect(await doubler().submitAll([1, 13, 3])).toEqual([2, 'unlucky', 6]);
});

it('refuses what its queue cannot hold', async () => {
  expect(await doubler(2).submitAll([1, 2, 3])).toEqual([2, 4, 'overloaded']);
});
