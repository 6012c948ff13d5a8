// node test/bench/shell-guard.bench.mjs [HARMLESS.txt REFUSED.tsv] [--show]
// HARMLESS has one command a line, and REFUSED a group, a tab and a command. Nothing is run.
import { readFileSync } from 'node:fs';
import { parse } from 'unbash';
import { judgeCommands, readCommandLine } from '../../dist/libs/shell-guard/src/index.js';

const ROUNDS = 5;
const SAMPLES = [
  'git status --short',
  'cd app && npm test 2>&1 | tail -20',
  'find . -name "*.ts" -exec grep -l fixme {} + | sort',
  'for file in src/*.js; do node --check "$file" || exit 1; done',
];

const [harmlessPath, refusedPath] = process.argv.slice(2).filter((word) => word !== '--show');
const linesOf = (path) => readFileSync(path, 'utf8').split('\n').filter(Boolean);
const judge = (line) => judgeCommands(readCommandLine(line));

function report(title, misjudged, total) {
  const percent = ((100 * misjudged.length) / total).toFixed(2);
  console.log(`${title}: ${misjudged.length} of ${total} (${percent}%)`);
  if (!process.argv.includes('--show')) return;
  for (const line of misjudged) console.log(`  ${judge(line).groups.join()}\t${line}`);
}

function microsecondsEach(lines, work) {
  const rounds = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    for (const line of lines) work(line);
    return ((performance.now() - start) * 1000) / lines.length;
  });
  return Math.min(...rounds);
}

const harmless = harmlessPath ? linesOf(harmlessPath) : Array(500).fill(SAMPLES).flat();
const stopped = harmless.filter((line) => judge(line).verdict !== 'allow');
report('Harmless commands stopped', stopped, harmless.length);

if (refusedPath) {
  const refused = linesOf(refusedPath).map((line) => line.slice(line.indexOf('\t') + 1));
  const missed = refused.filter((line) => judge(line).verdict === 'allow');
  report('Other commands let through', missed, refused.length);
}

const judging = microsecondsEach(harmless, judge);
const ratio = judging / microsecondsEach(harmless, parse);
console.log(`${judging.toFixed(0)} µs a command, ${ratio.toFixed(0)} times a bare parse`);
