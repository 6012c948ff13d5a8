import { posix } from 'node:path';

import type { FolderEntry } from '#workspace';

import {
  badSkill,
  requireSkillFileFits,
  requireSkillFits,
  type SkillFile,
} from './skill-package.ts';

const DEPTH_MAX = 16;
const IGNORED_NAMES = new Set(['.git', '.DS_Store', '__pycache__']);

/** A workspace, or the disk of whoever imports. */
export interface SkillSource {
  /** Follows links. Undefined when the path leads nowhere, or nowhere that may be read. */
  stat(
    path: string,
  ): Promise<
    { path: string; kind: FolderEntry['kind']; size: number; executable: boolean } | undefined
  >;
  names(folder: string): Promise<string[]>;
  read(path: string, bytesMax: number): Promise<Buffer>;
}

/** Reads a skill's folder. A link that stays inside it becomes a copy of what it leads to. */
export async function readSkillFolder(source: SkillSource, folder: string): Promise<SkillFile[]> {
  const root = await source.stat(folder);
  if (root?.kind !== 'folder') throw badSkill(`there is no folder at ${folder}.`);
  const prefix = root.path === '.' ? '' : `${root.path}/`;
  const files: SkillFile[] = [];
  let entryCount = 0;
  let bytes = 0;

  async function visit(real: string, inside: string, above: string[]): Promise<void> {
    if (above.includes(real)) throw badSkill(`the link ${inside} leads round in a loop.`);
    if (above.length > DEPTH_MAX) throw badSkill(`it is more than ${DEPTH_MAX} folders deep.`);
    for (const name of await source.names(real)) {
      if (IGNORED_NAMES.has(name)) continue;
      const path = posix.join(inside, name);
      const found = await source.stat(posix.join(real, name));
      if (!found || !`${found.path}/`.startsWith(prefix)) {
        throw badSkill(`the link ${path} leads outside the skill's folder, or nowhere.`);
      }
      entryCount += 1;
      bytes += found.kind === 'file' ? found.size : 0;
      requireSkillFits(entryCount, bytes);
      if (found.kind === 'folder') {
        await visit(found.path, path, [...above, real]);
        continue;
      }
      if (found.kind !== 'file') throw badSkill(`${path} is not a regular file.`);
      requireSkillFileFits(path, found.size);
      files.push({
        path,
        content: await source.read(found.path, found.size),
        executable: found.executable,
      });
    }
  }

  await visit(root.path, '.', []);
  return files;
}
