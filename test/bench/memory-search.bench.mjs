// Usage: node test/bench/memory-search.bench.mjs [chunks] [chunks in a file]
// Times memory_search through the whole product, and another tool's calls beside it.
import { setTimeout as sleep } from 'node:timers/promises';
import { withLocalPlane } from './local-plane.mjs';

const [CHUNKS = 100_000, CHUNKS_IN_FILE = 100] = process.argv.slice(2).map(Number);
const VOCABULARY = 50_000;
const WORDS_IN_CHUNK = 130;
const SEARCHES = 300;
/** Seeding takes minutes, and leaves the machine some room. */
const FILES_BETWEEN_RESTS = 25;
const REST_MS = 1_500;
const P95_MS_MAX = 50;

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const words = Array.from({ length: VOCABULARY }, (_, rank) =>
  (rank + 1300).toString(36).replace(/\d/g, (digit) => `q${'abcdefghij'[digit]}`),
);
// Zipf's law, and no stop words: the commonest words are in nearly every chunk, and all count.
const text = (count) =>
  Array.from({ length: count }, () => words[Math.floor(VOCABULARY ** random()) - 1]).join(' ');

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const quantile = (times, share) =>
  times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1];
const summary = (times) =>
  Object.entries({ median: 0.5, p95: 0.95, most: 1 })
    .map(([name, share]) => `${name} ${quantile(times, share).toFixed(1)} ms`)
    .join(', ');

await withLocalPlane(async (call) => {
  async function beside(label, work) {
    const times = [];
    const working = timed(work);
    const isDone = () => Promise.race([working.then(() => true), sleep(10, false)]);
    while (!(await isDone())) times.push(await timed(() => call('datetime', {})));
    console.log(`${label}: ${((await working) / 1000).toFixed(1)} s. datetime: ${summary(times)}`);
  }
  const search = () => call('memory_search', { query: text(6) });

  await beside('Idle', () => sleep(3000));
  await beside(`Writing ${CHUNKS} chunks`, async () => {
    for (let file = 0; file < CHUNKS / CHUNKS_IN_FILE; file += 1) {
      const chunks = Array.from({ length: CHUNKS_IN_FILE }, () => text(WORDS_IN_CHUNK));
      await call('write_file', { path: `memory/${file}.md`, content: chunks.join('\n\n') });
      if (file % FILES_BETWEEN_RESTS === 0) await sleep(REST_MS);
    }
  });
  await beside('The first search, which loads the index', search);
  const times = [];
  await beside(`${SEARCHES} searches`, async () => {
    while (times.length < SEARCHES) times.push(await timed(search));
  });
  console.log(`memory_search: ${summary(times)}`);
  if (quantile(times, 0.95) > P95_MS_MAX) process.exitCode = 1;
});
