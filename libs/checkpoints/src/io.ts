import fs from 'node:fs';

import { directDisk, OPEN_FILE, volumeAt } from '#workspace';

type Name =
  | 'appendFile'
  | 'lstat'
  | 'mkdir'
  | 'readdir'
  | 'readFile'
  | 'rename'
  | 'unlink'
  | 'utimes'
  | 'writeFile';

/** The calls that every checkpoint makes. */
export type Io = Pick<typeof fs.promises, Name> & { isDirect?: true };

const promised = <Method extends Name>(name: Method): Io[Method] =>
  (async (...args: unknown[]): Promise<unknown> =>
    Reflect.apply(fs[`${name}Sync`], fs, args)) as Io[Method];

const DIRECT: Io = {
  isDirect: true,
  appendFile: promised('appendFile'),
  lstat: promised('lstat'),
  mkdir: promised('mkdir'),
  readdir: promised('readdir'),
  readFile: promised('readFile'),
  rename: promised('rename'),
  unlink: promised('unlink'),
  utimes: promised('utimes'),
  writeFile: promised('writeFile'),
};

export const ioOf = (volumeRoot: string): Io =>
  volumeAt(volumeRoot).disk === directDisk ? DIRECT : fs.promises;

// Paths are held as Latin-1, byte for byte, because a name need not be valid UTF-8.
export const heldPath = (text: string): string => Buffer.from(text).toString('latin1');
export const shownPath = (path: string): string => Buffer.from(path, 'latin1').toString();
export const systemPath = (path: string): Buffer => Buffer.from(path, 'latin1');

/** Opens what is at this very path. If a link lies on the way, it fails as it would for one at the end. */
export async function openInPlace(
  volumeRoot: string,
  path: string,
  flags = OPEN_FILE,
): Promise<number> {
  const { disk } = volumeAt(volumeRoot);
  const descriptor = await disk.open(systemPath(path), flags);
  // On macOS the flags themselves refuse a link anywhere.
  if (process.platform !== 'linux') return descriptor;
  if (fs.readlinkSync(`/proc/self/fd/${descriptor}`, 'latin1') === path) return descriptor;
  await disk.close(descriptor);
  throw Object.assign(new Error('The path has changed.'), { code: 'ELOOP', syscall: 'open' });
}
