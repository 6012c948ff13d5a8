import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '#contracts';
import { cacheFolder } from '#local-servers';

export const RELEASES: { format: number; commit: string }[] = JSON.parse(
  fs.readFileSync(path.join(PACKAGE_ROOT, 'scripts/releases.json'), 'utf8'),
);

/** Puts a commit's files into a new folder. */
export async function checkOut(commit: string, cwd: string) {
  fs.mkdirSync(cwd, { recursive: true });
  const archive = path.join(cwd, 'tree.tar');
  await promisify(execFile)('git', ['-C', PACKAGE_ROOT, 'archive', `--output=${archive}`, commit]);
  await promisify(execFile)('tar', ['-xf', archive], { cwd });
}

/** Builds a commit with its own lockfile, once, and gives its command line program. */
export async function buildRelease(commit: string) {
  const cwd = path.join(await cacheFolder(), 'releases', commit);
  const run = (program: string, ...words: string[]) =>
    promisify(execFile)(program, words, { cwd, maxBuffer: 2 ** 24 });
  const done = path.join(cwd, 'built');
  if (!fs.existsSync(done)) {
    fs.rmSync(cwd, { recursive: true, force: true });
    await checkOut(commit, cwd);
    await run('npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--prefer-offline');
    await run(process.execPath, 'scripts/build.mjs');
    fs.writeFileSync(done, '');
  }
  return path.join(cwd, 'dist/apps/cli/src/main.js');
}
