import type { Stats } from 'node:fs';
import { lstat, opendir } from 'node:fs/promises';

import { anchorOf, OPEN_FOLDER, pooledDisk } from './disk.ts';
import { ignoring } from './faults.ts';

const LINK_SEARCH_ENTRIES_MAX = 20_000;
const CHANGED_MEANWHILE = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES'];

/**
 * A hard link does not say where the file's other names are, and one of them may lie outside the
 * workspace. So such a file counts as inside only when all of its names are found under `root`.
 */
export async function hasAllNamesUnder(root: string, descriptor: number): Promise<boolean> {
  const file = await pooledDisk.stat(descriptor);
  const names = new Set<string>();
  let entriesLeft = LINK_SEARCH_ENTRIES_MAX;
  const isDone = (): boolean => names.size >= file.nlink || entriesLeft <= 0;

  async function search(path: string): Promise<void> {
    const folder = await pooledDisk.open(path, OPEN_FOLDER);
    try {
      const anchor = anchorOf(folder, path);
      const { ino } = await pooledDisk.stat(folder);
      const subfolders: string[] = [];
      for await (const entry of await opendir(anchor)) {
        if (isDone()) return;
        entriesLeft -= 1;
        const child = `${anchor}/${entry.name}`;
        if (entry.isDirectory()) subfolders.push(child);
        else if (await isNameOf(file, child)) names.add(`${ino}/${entry.name}`);
      }
      for (const subfolder of subfolders) {
        if (!isDone()) await search(subfolder).catch(ignoring(...CHANGED_MEANWHILE));
      }
    } finally {
      await pooledDisk.close(folder);
    }
  }

  await search(root);
  // Renaming a file changes its ctime, so no name was counted twice by being moved.
  const after = await pooledDisk.stat(descriptor);
  return names.size === after.nlink && after.ctimeMs === file.ctimeMs;
}

async function isNameOf(file: Stats, path: string): Promise<boolean> {
  const found = await lstat(path).catch(ignoring(...CHANGED_MEANWHILE));
  return found?.ino === file.ino && found.dev === file.dev;
}
