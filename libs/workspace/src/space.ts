import fs from 'node:fs';

import { directDisk, volumeAt } from './disk.ts';
import { ENTRY_BYTES, type Usage } from './usage.ts';

const RESERVE_SHARE = 0.2;
const RESERVE_BYTES_MAX = 1024 ** 3;
const RESERVE_ENTRIES_MAX = 100_000;

export interface Space {
  freeBytes: number;
  sizeBytes: number;
  /** What is free beyond the servers' reserve. Negative once the reserve is in use. */
  room: Usage;
  /** Half of the reserve, which not even the journal may use. */
  floorBytes: number;
  /** Less than that is free. */
  isCritical: boolean;
  /** Every rise in use that this process has seen, added up. */
  growth: Usage;
}

const lastSeen = new Map<string, { freeBytes: number; freeEntries: number; growth: Usage }>();

/** Looks at the file system that holds the folder, which costs next to nothing. */
export async function spaceAt(folder: string): Promise<Space> {
  const { root, disk } = volumeAt(folder);
  const stats = disk === directDisk ? fs.statfsSync(root) : await fs.promises.statfs(root);
  const [freeBytes, sizeBytes] = [stats.bavail * stats.bsize, stats.blocks * stats.bsize];
  const freeEntries = stats.ffree;

  const last = lastSeen.get(root) ?? { freeBytes, freeEntries, growth: { bytes: 0, entries: 0 } };
  const entries = Math.max(0, last.freeEntries - freeEntries);
  const bytes = Math.max(0, last.freeBytes - freeBytes) + entries * ENTRY_BYTES;
  const growth = { bytes: last.growth.bytes + bytes, entries: last.growth.entries + entries };
  lastSeen.set(root, { freeBytes, freeEntries, growth });

  const reserveBytes = Math.min(sizeBytes * RESERVE_SHARE, RESERVE_BYTES_MAX);
  const reserveEntries = Math.min(stats.files * RESERVE_SHARE, RESERVE_ENTRIES_MAX);
  // A file system with no bound on its size, or on its number of files, gives 0 for it.
  const room = {
    bytes: sizeBytes > 0 ? freeBytes - reserveBytes : Infinity,
    entries: stats.files > 0 ? freeEntries - reserveEntries : Infinity,
  };
  const floorBytes = reserveBytes / 2;
  const isCritical = freeBytes < floorBytes || room.entries < -reserveEntries / 2;
  return { freeBytes, sizeBytes, room, floorBytes, isCritical, growth };
}

/** The most that one may hold: a share of what it holds and what is left, so that others find some. */
export const shareOf = (share: number, room: number, held: number): number => share * (room + held);
