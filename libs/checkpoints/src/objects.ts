import { hash, randomUUID, subtle } from 'node:crypto';
import fs from 'node:fs';
import { promisify } from 'node:util';
import zlib from 'node:zlib';

import { Fault, isFault } from '#contracts';
import { ENTRY_BYTES, ignoring, type Spend } from '#workspace';

import { type Entry, isFolder } from './entry.ts';
import type { Io } from './io.ts';

/** More than this is hashed, packed and written off the thread. */
const DIRECT_BYTES_MAX = 64 * 1024;
const ID_BYTES = 32;
/** Lets a full workspace still record its folders, such as before the command that frees it. */
const OVERDRAFT_BYTES = 64 * 1024;
const FASTEST = { level: 1 };
const [deflate, inflate] = [promisify(zlib.deflate), promisify(zlib.inflate)];

export type Tree = Map<string, Entry>;

export const EMPTY_TREE = hash('sha256', 'tree 0\0');

export const storedSize = (bytes: number): number => Math.ceil(bytes / ENTRY_BYTES) * ENTRY_BYTES;

const idOf = async (bytes: Buffer): Promise<string> =>
  bytes.length <= DIRECT_BYTES_MAX
    ? hash('sha256', bytes)
    : Buffer.from(await subtle.digest('SHA-256', bytes)).toString('hex');

/**
 * Git's loose objects, named by SHA-256. They are written here and not by git, which would take
 * longer to start than a checkpoint may, and would read the workspace's attributes.
 */
export class Objects {
  /** What may still be added. */
  roomBytes = Infinity;
  addedBytes = 0;

  constructor(
    private readonly io: Io,
    readonly folder: string,
    private readonly spender: () => Spend,
  ) {}

  pathOf(id: string): string {
    return `${this.folder}/${id.slice(0, 2)}/${id.slice(2)}`;
  }

  /** A power cut can leave an empty file. */
  async has(id: string): Promise<boolean> {
    const path = this.pathOf(id);
    const stats = this.io.isDirect
      ? fs.lstatSync(path, { throwIfNoEntry: false })
      : await this.io.lstat(path).catch(ignoring('ENOENT'));
    return Boolean(stats?.size);
  }

  /** For folders and links. */
  async put(type: 'blob' | 'tree', content: Buffer): Promise<string> {
    const id = await this.putIfFits(type, content, OVERDRAFT_BYTES);
    if (id) return id;
    throw new Fault('quota_exceeded', 'the quota has no room for it');
  }

  /** What is in the store already always fits. */
  async putIfFits(
    type: 'blob' | 'tree',
    content: Buffer,
    overdraftBytes = 0,
  ): Promise<string | undefined> {
    const bytes = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    const id = await idOf(bytes);
    if (await this.has(id)) return id;
    const isSmall = bytes.length <= DIRECT_BYTES_MAX;
    const packed = isSmall ? zlib.deflateSync(bytes, FASTEST) : await deflate(bytes, FASTEST);
    if (storedSize(packed.length) > this.roomBytes + overdraftBytes) return undefined;
    if (isSmall) await this.write(id, packed, this.io);
    else {
      // Calls that run side by side have each reckoned with the same room.
      try {
        await this.spender()(packed.length, () => this.write(id, packed, fs.promises));
      } catch (error) {
        if (isFault(error, 'quota_exceeded')) return undefined;
        throw error;
      }
    }
    return id;
  }

  async get(id: string): Promise<Buffer> {
    const bytes = await fs.promises
      .readFile(this.pathOf(id))
      .then(inflate)
      .catch(ignoring('ENOENT', 'Z_BUF_ERROR', 'Z_DATA_ERROR'));
    if (bytes && (await idOf(bytes)) === id) return bytes.subarray(bytes.indexOf(0) + 1);
    throw new Fault('unavailable', 'A part of the checkpoint is missing or damaged.');
  }

  putTree(entries: Iterable<[name: string, entry: Entry]>): Promise<string> {
    const keyed = [...entries].map(([name, entry]) => ({
      key: isFolder(entry) ? `${name}/` : name,
      name,
      entry,
    }));
    keyed.sort((one, other) => (one.key < other.key ? -1 : 1));
    const parts = keyed.flatMap(({ name, entry }) => [
      Buffer.from(`${entry.mode.toString(8)} ${name}\0`, 'latin1'),
      Buffer.from(entry.id, 'hex'),
    ]);
    return this.put('tree', Buffer.concat(parts));
  }

  /** What is no folder holds nothing. */
  async treeOf(folder?: Entry): Promise<Tree> {
    const tree: Tree = new Map();
    if (!folder || !isFolder(folder)) return tree;
    const bytes = await this.get(folder.id);
    for (let at = 0; at < bytes.length;) {
      const [space, end] = [bytes.indexOf(' ', at), bytes.indexOf(0, at)];
      const mode = parseInt(bytes.toString('latin1', at, space), 8);
      at = end + 1 + ID_BYTES;
      tree.set(bytes.toString('latin1', space + 1, end), {
        mode,
        id: bytes.toString('hex', end + 1, at),
      });
    }
    return tree;
  }

  private async write(id: string, packed: Buffer, io: Io): Promise<void> {
    const shelf = `${this.folder}/${id.slice(0, 2)}`;
    const draft = `${shelf}/tmp_obj_${randomUUID()}`;
    await io.writeFile(draft, packed).catch(async (error: unknown) => {
      ignoring('ENOENT')(error);
      // One level alone, so that nothing comes back after an erasure.
      await io.mkdir(shelf).catch(ignoring('EEXIST'));
      this.count(ENTRY_BYTES);
      await io.writeFile(draft, packed);
    });
    await io.rename(draft, this.pathOf(id));
    this.count(storedSize(packed.length));
  }

  private count(bytes: number): void {
    this.addedBytes += bytes;
    this.roomBytes -= bytes;
  }
}
