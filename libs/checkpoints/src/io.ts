import fs from 'node:fs';

import { anchorOf, directDisk, ignoring, OPEN_FILE, PATH_ONLY, volumeAt } from '#workspace';

export const MODE_BITS = 0o7777;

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

/** Holds what is at this very path, whatever its permissions. */
export async function holding<Value>(
  volumeRoot: string,
  path: string,
  use: (anchor: string, stats: fs.Stats) => Promise<Value>,
  flags = OPEN_FILE,
): Promise<Value> {
  const { disk } = volumeAt(volumeRoot);
  const descriptor = await openInPlace(volumeRoot, path, flags | PATH_ONLY);
  try {
    return await use(anchorOf(descriptor, path), await disk.stat(descriptor));
  } finally {
    await disk.close(descriptor);
  }
}

/** Gives the owner some permissions for a while. A command can take them away, as with `chmod -R 644`. */
export function withPermissions<Value>(
  volumeRoot: string,
  path: string,
  seen: fs.Stats,
  bits: number,
  use: () => Promise<Value>,
): Promise<Value> {
  // A file's other names may lie outside the workspace.
  if ((seen.mode & bits) === bits || (seen.isFile() && seen.nlink > 1)) return use();
  return holding(volumeRoot, path, async (anchor, { ino, mode }) => {
    if (ino !== seen.ino) return use();
    const setMode = (to: number): Promise<void> =>
      fs.promises
        .chmod(systemPath(anchor), to & MODE_BITS)
        .catch(ignoring('EPERM', 'EROFS', 'ENOENT'));
    await setMode(mode | bits);
    return use().finally(() => setMode(mode));
  });
}
