import type { Stats } from 'node:fs';

import { type Disk, pooledDisk } from './disk.ts';

const CHUNK_BYTES = 256 * 1024;
const DIRECT_READ_BYTES_MAX = 64 * 1024;

/** A regular file of a workspace, as large as it was when opened. Close it after use. */
export class OpenFile {
  private isClosed = false;

  constructor(
    private readonly disk: Disk,
    private readonly descriptor: number,
    private readonly stats: Stats,
  ) {}

  get size(): number {
    return this.stats.size;
  }

  /** Changes when the file is replaced or written to. */
  get version(): string {
    const { ino, size, mtimeMs, ctimeMs } = this.stats;
    return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
  }

  /** Gives fewer bytes only at the end of the file. */
  async read(position: number, length: number): Promise<Buffer> {
    // The number may belong to another tenant's file by now.
    if (this.isClosed) throw new Error('The file is closed.');
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, this.size - position)));
    const disk = bytes.length > DIRECT_READ_BYTES_MAX ? pooledDisk : this.disk;
    let filled = 0;
    while (filled < bytes.length) {
      const count = await disk.read(this.descriptor, bytes.subarray(filled), position + filled);
      if (count === 0) return bytes.subarray(0, filled);
      filled += count;
    }
    return bytes;
  }

  async *chunks(start = 0): AsyncGenerator<Buffer> {
    for (let position = start; position < this.size; position += CHUNK_BYTES) {
      yield await this.read(position, CHUNK_BYTES);
    }
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    await this.disk.close(this.descriptor);
  }
}
