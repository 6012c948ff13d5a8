import { hash, randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';

import { Fault } from '#contracts';

import type { Spend } from './disk-quota.ts';
import { codeOf, ignoring, oversize } from './faults.ts';

const FILE_BYTES_MAX = 2 * 1024 ** 3;
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

export type FileContent = string | Uint8Array | AsyncIterable<Uint8Array | string>;

export interface WriteOptions {
  /** Past this the write fails with `too_large` and changes nothing. 2 GiB if left out. */
  bytesMax?: number;
  signal?: AbortSignal;
  /** The permissions. Left out, a file keeps those that it had. */
  mode?: number;
  /** Wraps the step that makes the finished file visible, to hold a lock. */
  around?: (publish: () => Promise<void>) => Promise<void>;
  /**
   * For a writer under a lock, which can be lost unnoticed. It is called just before the file is
   * replaced, and throws to prevent that. Of two writes of one file that are both past this check,
   * at most one is published. The other throws `conflict`.
   */
  fence?: () => Promise<void>;
}

/** A file that is written where no agent can see or touch it, and then moved into place. */
export class StagedFile {
  size = 0;

  private constructor(
    private path: string,
    private readonly handle: FileHandle,
  ) {}

  static async create(folder: string): Promise<StagedFile> {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const others = await readdir(folder);
    const path = `${folder}/${randomUUID()}`;
    const staged = new StagedFile(path, await open(path, 'wx'));
    try {
      if (others.length > 0) await removeAbandoned(folder, others, await staged.handle.stat());
      return staged;
    } catch (error) {
      await staged.discard();
      throw error;
    }
  }

  /** Ours gets its name first, so that of any two writers the later sees the earlier. */
  async fenceOff(lockKey: string): Promise<void> {
    const folder = dirname(this.path);
    const name = prefixOf(lockKey) + randomUUID();
    await rename(this.path, `${folder}/${name}`);
    this.path = `${folder}/${name}`;
    await takeDrafts(folder, lockKey, name);
  }

  async fill(
    name: string,
    content: FileContent,
    options: WriteOptions,
    spend: Spend,
  ): Promise<void> {
    const { bytesMax = FILE_BYTES_MAX, signal } = options;
    const isWhole = typeof content === 'string' || ArrayBuffer.isView(content);
    for await (const chunk of isWhole ? [content] : content) {
      signal?.throwIfAborted();
      const bytes = Buffer.byteLength(chunk);
      this.size += bytes;
      if (this.size > bytesMax) throw oversize(name, bytesMax);
      await spend(bytes, () => this.handle.writeFile(chunk));
    }
    // An empty file takes room too.
    if (this.size === 0) await spend(0, () => Promise.resolve());
    await this.handle.datasync();
  }

  /** Keeps the permissions and, where this process may, the owner of the file that it replaces. */
  async moveTo(target: string, replaced: Stats | undefined, mode = replaced?.mode): Promise<void> {
    if (mode !== undefined) await this.handle.chmod(mode & 0o777);
    if (replaced) {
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

const prefixOf = (lockKey: string): string => `${hash('sha256', lockKey)}.`;

/** Takes away the drafts of a file that others are about to publish. */
export async function takeDrafts(folder: string, lockKey: string, own?: string): Promise<void> {
  const prefix = prefixOf(lockKey);
  for (const name of (await readdir(folder).catch(ignoring('ENOENT'))) ?? []) {
    if (name !== own && name.startsWith(prefix)) await rm(`${folder}/${name}`, { force: true });
  }
}

/** A writer that was killed leaves its file behind. A `fresh` one tells the volume's own time. */
async function removeAbandoned(folder: string, names: string[], fresh: Stats): Promise<void> {
  for (const path of names.map((name) => `${folder}/${name}`)) {
    const stats = await lstat(path).catch(ignoring('ENOENT'));
    if (stats && fresh.mtimeMs - stats.mtimeMs > ABANDONED_AFTER_MS)
      await rm(path, { force: true });
  }
}
