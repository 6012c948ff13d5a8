import { expect, it } from '@jest/globals';
import { inBatches } from './batches.ts';

const kib = (size: number) => 'x'.repeat(size * 1024);

it.each([
  ['nothing', [], []],
  ['a full batch', Array(200).fill('a'), [200]],
  ['one item more', Array(201).fill('a'), [200, 1]],
  ['items that pass a mebibyte together', [kib(500), kib(500), kib(500)], [2, 1]],
  ['an item that passes it alone', [kib(2000), 'a'], [1, 1]],
])('groups %s', async (_what, items, sizes) => {
  const batches: string[][] = [];
  for await (const batch of inBatches<string>(items)) batches.push(batch);
  expect(batches.map(({ length }) => length)).toEqual(sizes);
  expect(batches.flat()).toEqual(items);
});
