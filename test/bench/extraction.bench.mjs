// Usage: node test/bench/extraction.bench.mjs        a small page alone, and beside 5 MB pages
//        node test/bench/extraction.bench.mjs DIR    words kept, for each DIR/*/source.html against
//                                                    its expected.html (Readability's test layout)
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseHTML } from 'linkedom';
import { ExtractorPool } from '../../dist/services/media-workers/src/fetch/extraction/extractor-pool.js';

/** Smaller files in such folders are made-up cases, not saved pages. */
const SAVED_PAGE_BYTES_MIN = 15_000;

const pool = new ExtractorPool();
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const wordsOf = (text) => text.toLowerCase().match(/\p{sc=Han}|[\p{L}\p{N}]+/gu) ?? [];

async function extract(bytes) {
  const page = { contentType: 'text/html', url: 'https://site.test/', mode: 'markdown', offset: 0 };
  const request = { ...page, pagesMax: 1, headLength: 200_000, bytesMax: Infinity };
  const started = performance.now();
  const result = await pool.withCopy('bench', [bytes], (copy) =>
    copy.extract(request, new AbortController().signal),
  );
  if (!result.ok) throw new Error(result.error.message);
  return { text: result.value.head, ms: performance.now() - started };
}

function sharedCount(wanted, found) {
  const left = new Map();
  for (const word of found) left.set(word, (left.get(word) ?? 0) + 1);
  return wanted.filter((word) => left.set(word, (left.get(word) ?? 0) - 1).get(word) >= 0).length;
}

async function measureQuality(folder) {
  const scores = [];
  for (const name of readdirSync(folder)) {
    const source = readFileSync(join(folder, name, 'source.html'));
    if (source.length < SAVED_PAGE_BYTES_MIN) continue;
    const expected = readFileSync(join(folder, name, 'expected.html'), 'utf8');
    const spaced = expected.replace(/<\/?(p|div|li|br|h\d|td|pre)\b/g, ' $&');
    const wanted = wordsOf(
      parseHTML(`<html><body>${spaced}</body></html>`).document.body.textContent,
    );
    const found = wordsOf((await extract(source)).text.replace(/\]\([^)]*\)/g, ']'));
    const shared = sharedCount(wanted, found);
    scores.push({ name, kept: shared / wanted.length, article: shared / found.length });
  }
  const passed = scores.filter(({ kept }) => kept >= 0.9).length;
  const lowest = Math.min(...scores.map(({ kept }) => kept));
  console.log(
    `${passed} of ${scores.length} pages keep 90% of their words (lowest ${lowest.toFixed(2)})`,
  );
  console.log(
    `median share of output that is article: ${median(scores.map((s) => s.article)).toFixed(2)}`,
  );
}

async function measureSpeed() {
  const paragraph =
    '<p>Some words, with <a href="/more">a link</a>, that make up one paragraph of it.</p>';
  const pageOf = (bytes) => Buffer.from(`<article>${paragraph.repeat(bytes / paragraph.length)}`);
  const small = pageOf(50_000);
  const alone = [];
  for (let round = 0; round < 30; round += 1) alone.push((await extract(small)).ms);
  const beside = [];
  const large = { ms: 0 };
  const finished = extract(pageOf(5_000_000)).then(({ ms }) => (large.ms = ms));
  while (large.ms === 0) beside.push((await extract(small)).ms);
  await finished;
  console.log(`50 kB page: ${median(alone).toFixed(0)} ms; 5 MB page: ${large.ms.toFixed(0)} ms`);
  console.log(`50 kB page beside the 5 MB one: ${(median(beside) / median(alone)).toFixed(1)}x`);
}

await (process.argv[2] ? measureQuality(process.argv[2]) : measureSpeed());
await pool.stop();
