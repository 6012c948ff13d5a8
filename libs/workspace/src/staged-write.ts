import { randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, readdir, rename, rm } from 'node:fs/promises';

import { ignoring, oversize } from './faults.ts';

const FILE_BYTES_MAX = 2 * 1024 ** 3;
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

export type FileContent = string | Uint8Array | AsyncIterable<Uint8Array | string>;

export interface WriteOptions {
  /** Past this the write fails with `too_large` and changes nothing. 2 GiB if left out. */
  bytesMax?: number;
  signal?: AbortSignal;
  /** Wraps the step that makes the finished file visible, to hold a lock or check once more. */
  around?: (publish: () => Promise<void>) => Promise<void>;
}

/** A file that is written where no agent can see or touch it, and then moved into place. */
export class StagedFile {
  size = 0;

  private constructor(
    private readonly path: string,
    private readonly handle: FileHandle,
  ) {}

  static async create(folder: string): Promise<StagedFile> {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await removeAbandoned(folder);
    const path = `${folder}/${randomUUID()}`;
    return new StagedFile(path, await open(path, 'wx'));
  }

  async fill(name: string, content: FileContent, options: WriteOptions): Promise<void> {
    const { bytesMax = FILE_BYTES_MAX, signal } = options;
    const isWhole = typeof content === 'string' || ArrayBuffer.isView(content);
    for await (const chunk of isWhole ? [content] : content) {
      signal?.throwIfAborted();
      this.size += Buffer.byteLength(chunk);
      if (this.size > bytesMax) throw oversize(name, bytesMax);
      await this.handle.writeFile(chunk);
    }
    await this.handle.datasync();
  }

  /** Keeps the permissions and, where this process may, the owner of the file that it replaces. */
  async moveTo(target: string, replaced: Stats | undefined): Promise<void> {
    if (replaced) {
      await this.handle.chmod(replaced.mode & 0o777);
      await this.handle.chown(replaced.uid, replaced.gid).catch(ignoring('EPERM', 'EINVAL'));
    }
    await rename(this.path, target);
  }

  async discard(): Promise<void> {
    await this.handle.close();
    await rm(this.path, { force: true });
  }
}

/** A writer that was killed leaves its file behind. */
async function removeAbandoned(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const stats = await lstat(`${folder}/${name}`).catch(ignoring('ENOENT'));
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) {
      await rm(`${folder}/${name}`, { force: true });
    }
  }
}
