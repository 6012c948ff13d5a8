// Usage: node test/bench/scrubber.bench.mjs            speed, and growth on hostile input
//        node test/bench/scrubber.bench.mjs DIR .py    share of those files that scrubbing changes
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Scrubber } from '../../dist/libs/scrubber/src/index.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const MEGABYTE = 1_000_000;
const SKIPPED_FOLDERS = new Set(['site-packages', 'dist-packages', '__pycache__']);
const GROWTH_MAX = 3;

const HOSTILE_UNITS = [
  ['a', 'A', '0', 'a1', ' ', '\n', '\\', '"', '-', '=', 'aB3+', '[REDACTED]'],
  ['eyJ', '-eyJa', 'eyJhbGciOiJ.', 'sk-', 'tp_', 'ghp_', '1234567890:', 'AKIA', '/hook'],
  ['token', 'token=', 'key=', 'password="', 'password: a ', 'password: |\n ', 'secret=${'],
  ['password=hunter2 ', 'cookie: a=', 'authorization:', 'Bearer ', 'curl ', '<key>', 'mysql '],
  ['://', '://a:', '://a:b@', '-----BEGIN PRIVATE KEY-----', '-----END PRIVATE KEY-----\n'],
  `${'aB3+'.repeat(16)}\n`,
  `${'a1'.repeat(32)} `,
].flat();

function* filesUnder(folder, suffixes) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && !SKIPPED_FOLDERS.has(entry.name)) yield* filesUnder(path, suffixes);
    if (entry.isFile() && suffixes.some((suffix) => path.endsWith(suffix))) yield path;
  }
}

/** The best of several runs, which is the least disturbed by other work on the machine. */
function bestMs(runCount, work) {
  let best = Infinity;
  for (let run = 0; run < runCount; run++) {
    const start = performance.now();
    work();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

function reportChangedFiles(folder, suffixes) {
  const scrubber = new Scrubber();
  const paths = [...filesUnder(folder, suffixes)];
  const changed = paths.filter((path) => scrubber.text(readFileSync(path, 'utf8')).redactions > 0);
  for (const path of changed) console.log(path);
  const share = ((100 * changed.length) / paths.length).toFixed(2);
  console.log(`${changed.length} of ${paths.length} files changed (${share}%)`);
}

function reportThroughput(scrubbers) {
  const read = (folder, suffix) =>
    [...filesUnder(join(ROOT, folder), [suffix])].map((path) => readFileSync(path, 'utf8'));
  const corpora = {
    'source code': read('node_modules/typeorm', '.js'),
    Markdown: read('node_modules', 'README.md'),
    lockfile: [readFileSync(join(ROOT, 'package-lock.json'), 'utf8')],
  };
  const rows = {};
  for (const [name, texts] of Object.entries(corpora)) {
    const megabytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0) / MEGABYTE;
    rows[name] = {};
    for (const [label, scrubber] of Object.entries(scrubbers)) {
      const elapsedMs = bestMs(40, () => texts.forEach((text) => scrubber.text(text)));
      rows[name][`MB/s, ${label}`] = Math.round((megabytes * 1000) / elapsedMs);
    }
  }
  console.table(rows);
}

function reportSmallCalls({ plain, '500 values': loaded }) {
  const text = 'The quick brown fox jumps over the lazy dog, twice. '.repeat(4).slice(0, 200);
  const args = { path: 'notes/today.md', offset: 0, limit: 200 };
  const value = randomBytes(30).toString('base64');
  const calls = {
    'text, 200 bytes': () => plain.text(text),
    'text, 200 bytes, 500 values': () => loaded.text(text),
    'json, 3 fields': () => plain.json(args),
    'with([])': () => loaded.with([]),
    'with([value])': () => loaded.with([value]),
  };
  const rows = Object.entries(calls).map(([call, work]) => {
    const thousandMs = bestMs(30, () => {
      for (let count = 0; count < 1000; count++) work();
    });
    return { call, microseconds: Number(thousandMs.toFixed(2)) };
  });
  console.table(rows);
}

function reportGrowth(scrubber) {
  const rows = HOSTILE_UNITS.map((unit) => {
    const [small, medium, large] = [0.04, 0.4, 4].map((megabytes) => {
      const text = unit.repeat((megabytes * MEGABYTE) / unit.length);
      return Math.round(bestMs(megabytes < 1 ? 5 : 1, () => scrubber.text(text)) / megabytes);
    });
    return { unit: unit.slice(0, 28), '40 kB': small, '400 kB': medium, '4 MB': large };
  });
  console.log('Milliseconds a megabyte. Quadratic time would grow tenfold with each column.');
  console.table(rows);
  const growing = rows.filter((row) => row['4 MB'] > GROWTH_MAX * Math.max(row['400 kB'], 50));
  if (growing.length > 0) console.log('Not linear:', growing);
  process.exitCode = growing.length > 0 ? 1 : 0;
}

const [folder, ...suffixes] = process.argv.slice(2);
if (folder) {
  reportChangedFiles(folder, suffixes.length > 0 ? suffixes : ['']);
} else {
  const values = Array.from({ length: 500 }, () => `key-${randomBytes(24).toString('base64')}`);
  const scrubbers = { plain: new Scrubber(), '500 values': new Scrubber(values) };
  reportThroughput(scrubbers);
  reportSmallCalls(scrubbers);
  reportGrowth(new Scrubber([`${'a'.repeat(40)}b`, 'token=token=token!']));
}
