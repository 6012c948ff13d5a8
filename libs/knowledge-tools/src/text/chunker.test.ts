import { expect, it } from '@jest/globals';
import fc from 'fast-check';

import { chunkText } from './chunker.ts';

const sizes = { max_chunk_len: 100, chunk_overlap: 30 };
const visible = (text: string) => text.replace(/\s/g, '');

it('covers all of any text once, within the limit, with true line numbers', async () => {
  const line = fc.array(fc.constantFrom('word ', 'End. ', '😀', '字', '# ', ' '), {
    maxLength: 90,
    size: 'max',
  });
  const lines = fc.array(
    fc.oneof(
      line.map((parts) => parts.join('')),
      fc.constantFrom('', 'short'),
    ),
  );
  const covers = fc.asyncProperty(lines, fc.constantFrom('\n', '\r\n'), async (all, ending) => {
    const chunks = await chunkText(all.join(ending), sizes);
    const news = chunks.map(({ text, overlapLength }) => text.slice(overlapLength));
    expect(visible(news.join(''))).toBe(visible(all.join('')));
    for (const { text, startLine, endLine } of chunks) {
      expect(text).toMatch(/^(?=.*\S)\P{Surrogate}+$/su);
      expect(text.length).toBeLessThanOrEqual(100);
      expect(all.slice(startLine - 1, endLine).join('\n')).toContain(text.trim());
    }
  });
  await fc.assert(covers, { seed: 1, numRuns: 300 });
});

it('breaks at a blank line once half full, and overlaps only where it must cut', async () => {
  const line = 'x'.repeat(24);
  const text = [line, line, line, '', line, line, line, line, line].join('\n');
  const ranges = (await chunkText(text, sizes)).map(({ startLine, endLine }) => [
    startLine,
    endLine,
  ]);
  expect(ranges).toEqual([
    [1, 3],
    [5, 8],
    [8, 9],
  ]);
});
