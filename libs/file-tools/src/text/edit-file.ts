import iconv from 'iconv-lite';

import { type Charset, isSingleByte, UTF_8 } from '#charset';
import { Pacer } from '#concurrency';
import { Fault, unwrap } from '#contracts';

import { replaceBytes, type Replacement } from './replace.ts';
import { encodeFor } from './text-file.ts';

const SLICE_BYTES = 64 * 1024;
/** No character takes more than this many times its bytes in UTF-8. */
const UTF_8_GROWTH_MAX = 3;

export async function transcode(bytes: Buffer, from: Charset, to: Charset): Promise<Buffer> {
  if (from === to) return bytes;
  const decoder = iconv.getDecoder(from, { stripBOM: false });
  const encoder = iconv.getEncoder(to, { addBOM: false });
  const pacer = new Pacer();
  const parts: Buffer[] = [];
  for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
    // An encoder may keep far more memory than the bytes that it gives.
    parts.push(
      Buffer.from(encoder.write(decoder.write(bytes.subarray(start, start + SLICE_BYTES)))),
    );
    await pacer.pace();
  }
  return Buffer.concat([
    ...parts,
    encoder.write(decoder.end() ?? ''),
    encoder.end() ?? Buffer.of(),
  ]);
}

export interface TextFile {
  path: string;
  bytes: Buffer;
  charset: Charset;
}

/**
 * Gives `change` bytes in which no character can be found inside another, and the way to spell text
 * in them. What it does not change keeps its very bytes, damaged ones included.
 */
export async function changeBytes<Changed extends { bytes: Buffer }>(
  { path, bytes, charset }: TextFile,
  newText: string,
  change: (plain: Buffer, encode: (text: string) => Buffer) => Promise<Changed>,
): Promise<Changed> {
  if (isPlain(charset)) return change(bytes, (text) => encodeFor(path, text, charset));
  encodeFor(path, newText, charset);
  const utf8 = await transcode(bytes, charset, UTF_8);
  if (!bytes.equals(await transcode(utf8, UTF_8, charset))) {
    const cause = `${path} has bytes that would change if it were saved as ${charset} again`;
    throw new Fault('tool_failed', `${cause}. Give its encoding, or use a command.`);
  }
  const changed = await change(utf8, (text) => Buffer.from(text));
  return { ...changed, bytes: await transcode(changed.bytes, UTF_8, charset) };
}

const isPlain = (charset: Charset): boolean => charset === UTF_8 || isSingleByte(charset);

export function editFile(
  file: TextFile,
  replacement: Replacement,
  bytesMax: number,
): Promise<{ bytes: Buffer; count: number }> {
  const plainBytesMax = isPlain(file.charset) ? bytesMax : bytesMax * UTF_8_GROWTH_MAX;
  return changeBytes(file, replacement.new_string, async (plain, encode) =>
    unwrap(await replaceBytes(plain, replacement, plainBytesMax, encode)),
  );
}
