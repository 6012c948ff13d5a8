import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';

import { bytesOf, directDisk, OPEN_FOLDER, PATH_ONLY, volumeAt } from './disk.ts';
import { ignoring } from './faults.ts';
import { asItIs, type Reach, WalkedFolder } from './walked-folder.ts';

/** What a file or a folder counts as at least, so that empty ones are not free. */
export const ENTRY_BYTES = 4096;
const BLOCK_BYTES = 512;
export const DEPTH_MAX = 512;
const LISTING = { encoding: 'latin1', bufferSize: 256 } as const;
/** How long a walk keeps the thread before calls get their turn. */
const TURN_MS = 2;
const OPEN_UNREAD = OPEN_FOLDER | PATH_ONLY;
const CHANGED_MEANWHILE = ignoring('ENOENT', 'ENOTDIR', 'ELOOP', 'ESTALE', 'EACCES', 'EPERM');

export interface Usage {
  bytes: number;
  /** Files, folders and links. */
  entries: number;
  /** Folders are nested so deep that what they hold was not all counted. */
  isTooDeep?: boolean;
}

export const storedBytesOf = ({ blocks }: fs.Stats): number => blocks * BLOCK_BYTES;

/** A small folder is read at once, which is cheaper. A large one would hold the thread. */
const namesIn = (path: Buffer, folderBytes: number): Iterable<string> =>
  folderBytes <= ENTRY_BYTES
    ? fs.readdirSync(path, 'latin1')
    : oneByOne(fs.opendirSync(path, LISTING));

function* oneByOne(folder: fs.Dir): Generator<string> {
  try {
    for (let entry = folder.readSync(); entry; entry = folder.readSync()) yield entry.name;
  } finally {
    folder.closeSync();
  }
}

/** What the folders take of their disk. Links are not followed, and a file counts once. */
export async function measure(
  volumeRoot: string,
  folders: string[],
  { opensClosed = true, visit }: { opensClosed?: boolean; visit?: (stats: fs.Stats) => void } = {},
): Promise<Usage> {
  const { disk } = volumeAt(volumeRoot);
  const usage: Usage = { bytes: 0, entries: 0 };
  let turnEndMs = performance.now() + TURN_MS;
  const linked = new Set<number>();

  async function add(path: string, depth: number, inParent: Reach): Promise<void> {
    const stats = await inParent(() => disk.find(bytesOf(path))).catch(CHANGED_MEANWHILE);
    if (!stats) return;
    visit?.(stats);
    const size = linked.has(stats.ino) ? 0 : storedBytesOf(stats);
    if (stats.isFile() && stats.nlink > 1) linked.add(stats.ino);
    usage.bytes += Math.max(size, ENTRY_BYTES);
    usage.entries += 1;
    if (performance.now() > turnEndMs) {
      await setImmediate();
      turnEndMs = performance.now() + TURN_MS;
    }
    if (!stats.isDirectory()) return;
    if (depth === DEPTH_MAX) usage.isTooDeep = true;
    else await addContents(path, stats.size, depth, inParent).catch(CHANGED_MEANWHILE);
  }

  async function addContents(
    path: string,
    size: number,
    depth: number,
    inParent: Reach,
  ): Promise<void> {
    const descriptor = await inParent(() => disk.open(bytesOf(path), OPEN_UNREAD));
    const folder = new WalkedFolder(disk, descriptor, path);
    const inside = opensClosed ? folder.opening : asItIs;
    const anchor = bytesOf(folder.anchor);
    const addNamed = (name: string): Promise<void> =>
      add(`${folder.anchor}/${name}`, depth + 1, inside);
    try {
      if (disk === directDisk) {
        for (const name of await inside(() => namesIn(anchor, size))) await addNamed(name);
        return;
      }
      for await (const { name } of await inside(() => fs.promises.opendir(anchor, LISTING))) {
        await addNamed(name);
      }
    } finally {
      await folder.leave();
    }
  }

  for (const folder of folders) await add(Buffer.from(folder).toString('latin1'), 0, asItIs);
  return usage;
}
