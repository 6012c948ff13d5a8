import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdtemp, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { SNIFF_BYTES, typeOf } from './file-type-sniffer.ts';
import type { MediaFile } from './media-file.ts';

export type Content = Buffer | AsyncIterable<Buffer>;

export interface SpooledFile extends MediaFile {
  /** Holds only this file, under `name`. */
  folder: string;
  sha256: string;
}

/** Puts content in a private folder of its own, which `close` removes. */
export async function spool(content: Content): Promise<SpooledFile> {
  const folder = await mkdtemp(join(tmpdir(), 'toolplane-media-'));
  const close = (): Promise<void> => rm(folder, { recursive: true, force: true });
  const name = 'file';
  const path = join(folder, name);
  const hash = createHash('sha256');
  async function* hashed(): AsyncGenerator<Buffer> {
    for await (const chunk of Buffer.isBuffer(content) ? [content] : content) {
      hash.update(chunk);
      yield chunk;
    }
  }
  try {
    await writeFile(path, hashed());
    const { size } = await stat(path);
    const type = await typeOf(await buffer(createReadStream(path, { end: SNIFF_BYTES })));
    const chunks = async function* (): AsyncGenerator<Buffer> {
      yield* createReadStream(path);
    };
    return { ...type, name, folder, size, sha256: hash.digest('hex'), chunks, close };
  } catch (error) {
    await close();
    throw error;
  }
}
