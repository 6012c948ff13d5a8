import iconv from 'iconv-lite';

import { type Charset, isSingleByte, UTF_8 } from '#charset';
import { Pacer } from '#concurrency';
import { Fault, ok, type Result } from '#contracts';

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

/** What is not replaced keeps its very bytes, damaged ones included. */
export async function editFile(
  { path, bytes, charset }: { path: string; bytes: Buffer; charset: Charset },
  replacement: Replacement,
  bytesMax: number,
): Promise<Result<{ bytes: Buffer; count: number }>> {
  const encode = (text: string): Buffer => encodeFor(path, text, charset);
  if (charset === UTF_8 || isSingleByte(charset)) {
    return replaceBytes(bytes, replacement, bytesMax, encode);
  }
  // Here the bytes of one character can be found inside another's.
  encode(replacement.new_string);
  const utf8 = await transcode(bytes, charset, UTF_8);
  if (!bytes.equals(await transcode(utf8, UTF_8, charset))) {
    const cause = `${path} has bytes that would change if it were saved as ${charset} again`;
    throw new Fault('tool_failed', `${cause}. Give its encoding, or use a command.`);
  }
  const replaced = await replaceBytes(utf8, replacement, bytesMax * UTF_8_GROWTH_MAX);
  if (!replaced.ok) return replaced;
  return ok({ ...replaced.value, bytes: await transcode(replaced.value.bytes, UTF_8, charset) });
}
