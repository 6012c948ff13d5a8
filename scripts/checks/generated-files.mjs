import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { runNode } from '../setup/run.mjs';

function readTree() {
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const files = execFileSync('git', listing, { encoding: 'utf8' })
    .split('\0')
    .filter((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
  return new Map(files.map((file) => [file, fs.readFileSync(file, 'latin1')]));
}

export async function findStaleGeneratedFiles() {
  const before = readTree();
  await runNode('scripts/generate.mjs');
  const after = readTree();
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((file) => before.get(file) !== after.get(file))
    .map((file) => `${file} was out of date. It has been generated again: commit it.`);
}
