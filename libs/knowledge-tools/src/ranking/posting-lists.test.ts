import { expect, it } from '@jest/globals';
import fc from 'fast-check';

import { PostingLists } from './posting-lists.ts';

it('gives back what a Map of arrays would', () => {
  const term = fc.oneof(fc.constantFrom(0, -1, 2 ** 31 - 1), fc.integer());
  const runs = fc.array(fc.tuple(term, fc.constantFrom(1, 3, 4, 10, 11, 300)), {
    maxLength: 400,
    size: 'max',
  });
  const agrees = fc.property(runs, (added) => {
    const lists = new PostingLists();
    const model = new Map<number, number[]>([[12_345, []]]);
    let posting = 0;
    for (const [key, count] of added) {
      if (!model.has(key)) model.set(key, []);
      for (let left = count; left > 0; left -= 1) {
        lists.add(key, (posting += 1));
        model.get(key)!.push(posting);
      }
    }
    for (const [key, postings] of model) expect(lists.of(key).join()).toBe(postings.join());
  });
  fc.assert(agrees, { seed: 1, numRuns: 20 });
});
