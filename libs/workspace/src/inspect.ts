import type { Stats } from 'node:fs';
import { lstat } from 'node:fs/promises';

import { cannotUse, ignoring } from './faults.ts';
import type { Walk } from './walk.ts';

/** Walks to what the path leads to and describes it, without opening it. */
export async function inspect(walk: Walk, create = false): Promise<Stats | undefined> {
  while (await walk.advance({ create })) {
    const stats = await lstat(walk.target).catch(ignoring('ENOENT'));
    if (!stats) return walk.absent();
    if (!stats.isSymbolicLink() || !(await walk.follow())) return stats;
  }
  if (create) throw cannotUse(walk.resolved, 'a folder above it was removed during the call');
  return undefined;
}

export function requireFile(path: string, stats: Stats): void {
  if (stats.isDirectory()) throw cannotUse(path, 'it is a folder. Name a file, or try list_files');
  if (!stats.isFile()) throw cannotUse(path, 'it is a device, socket or pipe, not a regular file');
}
