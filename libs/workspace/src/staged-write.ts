import { hash, randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, readdir, rename, rm } from 'node:fs/promises';

import { Fault } from '#contracts';

import { codeOf, ignoring, oversize } from './faults.ts';

const FILE_BYTES_MAX = 2 * 1024 ** 3;
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

export type FileContent = string | Uint8Array | AsyncIterable<Uint8Array | string>;

export interface WriteOptions {
  /** Past this the write fails with `too_large` and changes nothing. 2 GiB if left out. */
  bytesMax?: number;
  signal?: AbortSignal;
  /**
   * For a writer under a lock, which can be lost unnoticed. Of two fenced writes of one file that
   * overlap, at most one is published. The other throws `conflict`.
   */
  fenced?: boolean;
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

  /** Takes away the drafts that others have begun under the same `fence`. */
  static async create(folder: string, fence?: string): Promise<StagedFile> {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const prefix = `${fence ? hash('sha256', fence) : randomUUID()}.`;
    const name = prefix + randomUUID();
    const staged = new StagedFile(`${folder}/${name}`, await open(`${folder}/${name}`, 'wx'));
    try {
      // Only now that ours exists, so that of any two writers the later sees the earlier.
      for (const other of await readdir(folder)) {
        const path = `${folder}/${other}`;
        if (other !== name && (other.startsWith(prefix) || (await isAbandoned(path))))
          await rm(path, { force: true });
      }
    } catch (error) {
      await staged.discard();
      throw error;
    }
    return staged;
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
    await rename(this.path, target).catch(async (error: unknown) => {
      const isTaken =
        codeOf(error) === 'ENOENT' && !(await lstat(this.path).catch(ignoring('ENOENT')));
      if (!isTaken) throw error;
      throw new Fault('conflict', 'Another change of the file overtook this one. Try again.');
    });
  }

  async discard(): Promise<void> {
    await this.handle.close();
    await rm(this.path, { force: true });
  }
}

/** A writer that was killed leaves its file behind. */
async function isAbandoned(path: string): Promise<boolean> {
  const stats = await lstat(path).catch(ignoring('ENOENT'));
  return stats !== undefined && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS;
}
