import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll } from '@jest/globals';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'toolplane-fuzz-'));
const [bin, seen] = [path.join(folder, 'bin'), path.join(folder, 'seen')];
fs.mkdirSync(bin);
fs.writeFileSync(path.join(bin, 'mark'), `#!/bin/sh\n: >'${seen}'\n`, { mode: 0o755 });
for (const program of ['bash', 'cat', 'env', 'xargs']) {
  const found = spawnSync('sh', ['-c', `command -v ${program}`], { encoding: 'utf8' });
  fs.symlinkSync(found.stdout.trim(), path.join(bin, program));
}
afterAll(() => fs.rmSync(folder, { recursive: true }));

/**
 * Whether bash starts `mark`, a program that only says so. Lines must be harmless: there are four
 * other programs on the path, and no generator writes a slash, a redirection or a loop without end.
 */
export function startsMark(line: string): boolean {
  fs.rmSync(seen, { force: true });
  // The pipes stay open until the last process has gone, so none is left to mark the next line.
  const options = { cwd: folder, env: { PATH: bin }, input: '', timeout: 60_000 };
  const { error } = spawnSync(path.join(bin, 'bash'), ['--norc', '-c', '--', line], options);
  if (error) throw error;
  return fs.existsSync(seen);
}
