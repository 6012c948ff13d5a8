import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { listProjects, sourceFilesOf } from '../projects/projects.mjs';

export const STAMP_FILE = 'dist/.sources.sha256';
const ROOT_INPUTS = ['package.json', 'package-lock.json', 'tsconfig.json', 'tsconfig.base.json'];

/** By content, since a checkout or a copy changes times and leaves the build good. */
export function digestSources() {
  const hash = createHash('sha256');
  for (const file of [...ROOT_INPUTS, ...listProjects().flatMap(sourceFilesOf)]) {
    hash.update(`\0${file}\0`).update(fs.readFileSync(file));
  }
  return hash.digest('hex');
}

export function needsBuild() {
  return !fs.existsSync(STAMP_FILE) || fs.readFileSync(STAMP_FILE, 'utf8') !== digestSources();
}
