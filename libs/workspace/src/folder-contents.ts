import fs, { type Dirent } from 'node:fs';
import { opendir } from 'node:fs/promises';

import { directDisk, type Disk } from './disk.ts';
import { cannotUse } from './faults.ts';
import { type FolderEntry, kindOf } from './folder-page.ts';

const ENTRIES_MAX = 100_000;
const DIRECT_FOLDER_BYTES_MAX = 16 * 1024;

/** Lets another thread open a folder by name, and see that it got this very one. */
export interface FolderPlace {
  absolute: string;
  device: number;
  inode: number;
}

export interface FolderContents {
  /** In no order. */
  entries: Pick<FolderEntry, 'name' | 'kind'>[];
  /** Absent for a root that has not been made yet. */
  place?: FolderPlace;
}

/** All of an open folder, with no look at any entry. */
export async function readFolderContents(
  disk: Disk,
  folder: { path: string; absolute: string; anchor: string; descriptor: number },
): Promise<FolderContents> {
  const { size, dev: device, ino: inode } = await disk.stat(folder.descriptor);
  const isQuick = disk === directDisk && size <= DIRECT_FOLDER_BYTES_MAX;
  const found = isQuick
    ? fs.readdirSync(folder.anchor, { withFileTypes: true })
    : await readLarge(folder);
  const entries = found.map((entry) => ({ name: entry.name, kind: kindOf(entry) }));
  return { entries, place: { absolute: folder.absolute, device, inode } };
}

async function readLarge({ path, anchor }: { path: string; anchor: string }): Promise<Dirent[]> {
  const found: Dirent[] = [];
  for await (const entry of await opendir(anchor, { bufferSize: 1024 })) {
    if (found.push(entry) > ENTRIES_MAX)
      throw cannotUse(path, `it has over ${ENTRIES_MAX} entries`);
  }
  return found;
}
