import { isAscii, isUtf8 } from 'node:buffer';
import fs from 'node:fs';

import type { LineMatcher } from './line-matcher.ts';
import type { SiftJob } from './matching.types.ts';

const OPENING_BYTES = 64 * 1024;
const ZEROS = Buffer.alloc(4);
const scratch = Buffer.allocUnsafeSlow(1024 * 1024);

/**
 * Says of each file whether it may hold a match. Nothing that is read here is shown: a file that
 * passes is read again through the workspace, so whatever is in doubt passes.
 */
export function sift({ folders, openFlags }: SiftJob, matcher: LineMatcher): boolean[] {
  return folders.flatMap(({ place, names }) => {
    const passes = withOpen(place.absolute, openFlags | fs.constants.O_DIRECTORY, (folder) => {
      const { dev, ino } = fs.fstatSync(folder);
      if (dev !== place.device || ino !== place.inode) return undefined;
      const anchor = process.platform === 'linux' ? `/proc/self/fd/${folder}` : place.absolute;
      return names.map(
        (name) =>
          withOpen(`${anchor}/${name}`, openFlags, (file) => mayMatch(file, matcher)) ?? true,
      );
    });
    return passes ?? names.map(() => true);
  });
}

function withOpen<Value>(
  path: string,
  flags: number,
  use: (descriptor: number) => Value,
): Value | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, flags);
    return use(descriptor);
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

function mayMatch(descriptor: number, matcher: LineMatcher): boolean {
  const bytes = scratch.subarray(0, fs.readSync(descriptor, scratch, 0, scratch.length, 0));
  // UTF-16 has zeros, but never four in a row. UTF-32 is known only by its mark.
  if (bytes.includes(0)) {
    const isMarked = bytes[0] === 0xff && bytes[1] === 0xfe;
    return isMarked || !bytes.subarray(0, OPENING_BYTES).includes(ZEROS);
  }
  const isPlain = isAscii(bytes);
  if (bytes.length === scratch.length || !(isPlain || isUtf8(bytes))) return true;
  const text = isPlain ? bytes.toString('latin1') : bytes.toString().replace(/^\uFEFF/, '');
  return matcher.mayMatch(text.includes('\r') ? text.replaceAll('\r\n', '\n') : text);
}
