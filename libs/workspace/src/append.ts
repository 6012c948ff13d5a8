import fs from 'node:fs';
import { promisify } from 'node:util';

import { Fault } from '#contracts';

import { pooledDisk } from './disk.ts';

const write = promisify(fs.write);
const sync = promisify(fs.fdatasync);
const truncate = promisify(fs.ftruncate);

/** Adds all of the bytes to a file that is open for appending, or takes back those that fitted. */
export async function appendWhole(
  path: string,
  descriptor: number,
  bytes: Uint8Array,
): Promise<void> {
  const { size } = await pooledDisk.stat(descriptor);
  let written = 0;
  try {
    while (written < bytes.length) {
      written += (await write(descriptor, bytes.subarray(written))).bytesWritten;
    }
    await sync(descriptor);
  } catch (error) {
    if (written === 0) throw error;
    // Cutting the file would also cut what a command has added meanwhile.
    if ((await pooledDisk.stat(descriptor)).size > size + written) {
      throw appendInDoubt(path, `The disk took only ${written} of ${bytes.length} bytes`);
    }
    await truncate(descriptor, size);
    throw error;
  }
}

export const replacedDuringAppend = (path: string): Fault =>
  appendInDoubt(path, 'The file was replaced during the append');

const appendInDoubt = (path: string, cause: string): Fault =>
  new Fault('outcome_unknown', `${cause}. Check the end of ${path} before appending again.`);
