import fs from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';

import { ignoring } from './faults.ts';

/** The calls that reading a small file takes, and those that come with every command. */
export interface Disk {
  open(path: string | Buffer, flags: number): number | Promise<number>;
  stat(descriptor: number): fs.Stats | Promise<fs.Stats>;
  read(descriptor: number, into: Buffer, position: number): number | Promise<number>;
  close(descriptor: number): void | Promise<void>;
  names(folder: string): Promise<string[]>;
  /** Undefined where nothing is, since an error costs more than the call. */
  find(path: string | Buffer): Promise<fs.Stats | undefined>;
  target(link: string): Promise<string>;
  makeFolders(path: string): Promise<unknown>;
  makeEmpty(file: string): Promise<void>;
  unlink(path: string): Promise<void>;
}

/** On a local disk each of these calls costs less than the hop to the thread pool would. */
export const directDisk: Disk = {
  open: (path, flags) => fs.openSync(path, flags),
  stat: (descriptor) => fs.fstatSync(descriptor),
  read: (descriptor, into, position) => fs.readSync(descriptor, into, 0, into.length, position),
  close: (descriptor) => fs.closeSync(descriptor),
  names: async (folder) => fs.readdirSync(folder),
  find: async (path) => fs.lstatSync(path, { throwIfNoEntry: false }),
  target: async (link) => fs.readlinkSync(link),
  makeFolders: async (path) => fs.mkdirSync(path, { recursive: true }),
  makeEmpty: async (file) => fs.writeFileSync(file, ''),
  unlink: async (path) => fs.unlinkSync(path),
};

const read = promisify(fs.read);

export const pooledDisk: Disk = {
  open: promisify(fs.open),
  stat: promisify(fs.fstat),
  read: async (descriptor, into, position) =>
    (await read(descriptor, into, 0, into.length, position)).bytesRead,
  close: promisify(fs.close),
  names: (folder) => fs.promises.readdir(folder),
  find: (path) => fs.promises.lstat(path).catch(ignoring('ENOENT')),
  target: (link) => fs.promises.readlink(link),
  makeFolders: (path) => fs.promises.mkdir(path, { recursive: true }),
  makeEmpty: (file) => fs.promises.writeFile(file, ''),
  unlink: (path) => fs.promises.unlink(path),
};

/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs, as statfs(2) names them. */
const LOCAL_FILE_SYSTEMS = new Set([
  0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630,
]);

export interface Volume {
  /** Absolute, with no link in it. */
  root: string;
  disk: Disk;
}

const volumes = new Map<string, Volume>();

/** A network file system can stall, and must then not take the event loop with it. */
export function volumeAt(path: string): Volume {
  let volume = volumes.get(path);
  if (!volume) {
    const root = realPathOf(path);
    const isLocal = LOCAL_FILE_SYSTEMS.has(fs.statfsSync(nearestExisting(root)).type);
    volume = { root, disk: isLocal ? directDisk : pooledDisk };
    volumes.set(path, volume);
  }
  return volume;
}

const nearestExisting = (path: string): string =>
  fs.existsSync(path) ? path : nearestExisting(dirname(path));

function realPathOf(path: string): string {
  const absolute = resolve(path);
  const existing = nearestExisting(absolute);
  return join(fs.realpathSync(existing), relative(existing, absolute));
}

const HAS_DESCRIPTOR_PATHS = process.platform === 'linux';
const MACOS_NO_FOLLOW_ANY = 0x20000000;
const { O_DIRECTORY, O_NOCTTY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY } = fs.constants;
const NO_FOLLOW = process.platform === 'darwin' ? MACOS_NO_FOLLOW_ANY : O_NOFOLLOW;

/** Without O_NONBLOCK, opening a FIFO would wait for a writer. */
export const OPEN_FILE = O_RDONLY | O_NONBLOCK | O_NOCTTY | NO_FOLLOW;
export const OPEN_FOLDER = OPEN_FILE | O_DIRECTORY;
/** Linux's O_PATH, which opens even what may not be read. */
export const PATH_ONLY = process.platform === 'linux' ? 0o10000000 : 0;

/** A path that keeps meaning this open folder, whatever is renamed or linked in its place. */
export const anchorOf = (descriptor: number, path: string): string =>
  HAS_DESCRIPTOR_PATHS ? `/proc/self/fd/${descriptor}` : path;

/** None, where there is no such folder. */
export const namesIn = async (folder: string): Promise<string[]> =>
  (await fs.promises.readdir(folder).catch(ignoring('ENOENT', 'ENOTDIR'))) ?? [];

/** A walk holds paths as Latin-1, byte for byte, because a name need not be valid UTF-8. */
export const bytesOf = (path: string): Buffer => Buffer.from(path, 'latin1');
