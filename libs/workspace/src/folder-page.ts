import type { Dirent, Stats } from 'node:fs';
import { lstat, opendir } from 'node:fs/promises';

import { ignoring } from './faults.ts';

const NAMES_HELD_MAX = 20_000;

export interface FolderEntry {
  name: string;
  kind: 'file' | 'folder' | 'link' | 'special';
  size: number;
}

export interface PageRequest {
  offset: number;
  limit: number;
  /** Entries to show in place of, or besides, those on the disk. */
  overlay?: readonly FolderEntry[];
  signal?: AbortSignal;
}

export interface FolderPage {
  entries: FolderEntry[];
  total: number;
}

/** A page of a folder in order of name. A far offset costs more passes, not more memory. */
export async function readFolderPage(
  anchor: string | undefined,
  { offset, limit, overlay = [], signal }: PageRequest,
): Promise<FolderPage> {
  const overlaid = new Map(overlay.map((entry) => [entry.name, entry]));

  async function firstNames(after: string, count: number): Promise<[string[], number]> {
    let names = [...overlaid.keys()].filter((name) => name > after);
    let total = overlaid.size;
    for await (const { name } of anchor ? await opendir(anchor, { bufferSize: 1024 }) : []) {
      if (overlaid.has(name)) continue;
      total += 1;
      if (name > after) names.push(name);
      if (names.length >= count + NAMES_HELD_MAX) names = names.sort().slice(0, count);
    }
    signal?.throwIfAborted();
    return [names.sort().slice(0, count), total];
  }

  let after = '';
  let skip = offset;
  for (; skip > NAMES_HELD_MAX; skip -= NAMES_HELD_MAX) {
    const [skipped, total] = await firstNames(after, NAMES_HELD_MAX);
    if (offset >= total) return { entries: [], total };
    after = skipped.at(-1) ?? after;
  }
  const [names, total] = await firstNames(after, skip + limit);
  const entries = names
    .slice(skip)
    .map(async (name) => overlaid.get(name) ?? describe(anchor, name));
  return { entries: await Promise.all(entries), total };
}

async function describe(anchor: string | undefined, name: string): Promise<FolderEntry> {
  const stats = await lstat(`${anchor}/${name}`).catch(ignoring('ENOENT', 'EACCES'));
  return { name, kind: stats ? kindOf(stats) : 'special', size: stats?.isFile() ? stats.size : 0 };
}

export function kindOf(entry: Dirent | Stats): FolderEntry['kind'] {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'folder';
  return entry.isSymbolicLink() ? 'link' : 'special';
}
