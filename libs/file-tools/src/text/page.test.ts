import { StringDecoder } from 'node:string_decoder';

import { expect, it } from '@jest/globals';
import fc from 'fast-check';

import { MARGIN_CHARACTERS } from '#scrubber';

import { cutPage, PAGE_CHARACTERS_MAX, type Position } from './page.ts';

const line = fc
  .tuple(
    fc.constantFrom('a', 'é', '😀', ''),
    fc.constantFrom(1, 7, 25_000, 49_999, 50_000, 120_001),
  )
  .map(([character, count]) => character.repeat(count));

async function* inChunks(bytes: Buffer, size: number) {
  const decoder = new StringDecoder();
  for (let start = 0; start < bytes.length; start += size)
    yield decoder.write(bytes.subarray(start, start + size));
}

it('gives pages that add up to the text, each with its true margins', async () => {
  const addsUp = fc.asyncProperty(
    fc.array(line, { minLength: 1, maxLength: 5 }),
    fc.constantFrom(4099, 65_536),
    fc.option(fc.integer({ min: 1, max: 3 }), { nil: undefined }),
    async (lines, chunkSize, limit) => {
      const text = lines.join('\n');
      const bytes = Buffer.from(text);
      let read = '';
      for (let next: Position | undefined = { offset: 0, column: 0 }; next;) {
        const chunks = inChunks(bytes, chunkSize);
        const page = await cutPage(chunks, { ...next, limit });
        expect(page.text.length).toBeLessThanOrEqual(PAGE_CHARACTERS_MAX);
        expect(/\p{Surrogate}/u.test(page.text)).toBe(false);
        expect(page.before === read.slice(-MARGIN_CHARACTERS)).toBe(true);
        read += page.text;
        expect(page.after === text.slice(read.length, read.length + MARGIN_CHARACTERS)).toBe(true);
        next = page.next;
      }
      expect(read === text).toBe(true);
    },
  );
  await fc.assert(addsUp, { seed: 1, numRuns: 40 });
});

it('reads no further than the page and its margin', async () => {
  let taken = 0;
  function* endless() {
    for (;;) yield `${(taken += 1)}\n`.repeat(10_000);
  }
  const page = await cutPage(endless(), { offset: 10_000, column: 0, limit: 2 });
  expect([page.text, page.next]).toEqual(['2\n2\n', { offset: 10_002, column: 0 }]);
  expect(taken).toBeLessThan(10);
});
