// Usage: npm run bench -- grep
// `grep` through `toolplane up`, against ripgrep on the same 20,000 files. It needs `rg`.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { benchmark, EVERYTHING_ON, startLocalPlane } from './local-plane.mjs';

const FILES = 20_000;
const FILES_IN_FOLDER = 20;
const ROUNDS = 7;
const PATTERNS = [
  'rare_marker',
  'rare_\\w+\\(',
  'rare_marker|other_marker',
  '(?i)RARE_MARKER',
  '[a-z]{4}_[a-z]{6}\\(',
];

function fill(root) {
  fs.writeFileSync(`${root}/.gitignore`, 'node_modules/\ndist/\n*.log\n.env*\ncoverage\n');
  fs.mkdirSync(`${root}/.git`);
  for (let index = 0; index < FILES; index += 1) {
    const number = Math.floor(index / FILES_IN_FOLDER);
    const folder = `${root}/package${number % 40}/module${number}`;
    const line = `export const value${index} = compute(request.body, { retries: ${index % 7} });\n`;
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(
      `${folder}/file${index}.ts`,
      line.repeat(30) + (index % 1000 === 0 ? 'rare_marker();\n' : ''),
    );
  }
}

async function timed(search) {
  const start = performance.now();
  const lines = (await search()).trim().split('\n');
  if (lines.length !== FILES / 1000) throw new Error(`Found ${lines.length} lines: ${lines[0]}`);
  return performance.now() - start;
}

const median = (times) => times.toSorted((one, other) => one - other)[times.length >> 1];

await benchmark(async () => {
  const { call, data } = await startLocalPlane(EVERYTHING_ON);
  await call('write_file', { path: 'here', content: '' });
  const marker = fs.readdirSync(data, { recursive: true }).find((name) => name.endsWith('/here'));
  const root = path.dirname(path.join(data, marker));
  fill(root);
  for (const pattern of PATTERNS) {
    const [ours, theirs] = [[], []];
    for (let round = 0; round < ROUNDS; round += 1) {
      ours.push(await timed(async () => (await call('grep', { pattern })).for_llm));
      theirs.push(
        await timed(() => String(execFileSync('rg', ['-n', pattern, '.'], { cwd: root }))),
      );
    }
    const [grep, ripgrep] = [median(ours), median(theirs)];
    console.log(
      `${pattern}: ${grep.toFixed(0)} ms, ripgrep ${ripgrep.toFixed(0)} ms, ${(grep / ripgrep).toFixed(1)} times`,
    );
  }
});
