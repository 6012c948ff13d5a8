import { Pacer } from '#concurrency';
import { ok, refuse, type Result } from '#contracts';

const CR = 0x0d;
const LF = 0x0a;
const SLICE_BYTES = 32 * 1024;

export interface Replacement {
  old_string: string;
  new_string: string;
  replace_all: boolean;
}

/** Gives the bytes of text in an encoding where no character's bytes occur inside another's. */
type Encode = (text: string) => Buffer;

const toLf = (text: string): string => text.replaceAll('\r\n', '\n');

/**
 * Replaces text whichever line ends the model wrote, and gives new lines the ends that the file has
 * at that place. Only a replacement that changes nothing but line ends is taken literally.
 */
export async function replaceBytes(
  bytes: Buffer,
  { old_string, new_string, replace_all }: Replacement,
  bytesMax: number,
  encode: Encode = (text) => Buffer.from(text),
): Promise<Result<{ bytes: Buffer; count: number }>> {
  if (old_string === new_string) {
    const problem = 'old_string and new_string are the same, so nothing would change.';
    return refuse('tool_failed', problem);
  }
  const isLiteral = toLf(old_string) === toLf(new_string) || old_string.endsWith('\r');
  const lineEnd = !bytes.includes(LF) && bytes.includes(CR) ? '\r' : '\n';
  const spelled = (text: string, end: string): Buffer =>
    encode(isLiteral ? text : toLf(text).replaceAll('\n', end));
  const needle = spelled(old_string, lineEnd);
  const inserts = { plain: spelled(new_string, lineEnd), crlf: spelled(new_string, '\r\n') };
  const search = { needle, skipsCr: !isLiteral, overlaps: !replace_all };

  let count = 0;
  let length = bytes.length;
  let insertAt = insertsFor(bytes, inserts);
  await eachMatch(bytes, search, (start, end) => {
    count += 1;
    length += insertAt(start).length - (end - start);
  });
  if (count === 0) {
    const advice = 'Read the file again and copy the text exactly, with its indentation.';
    return refuse('tool_failed', `old_string was not found. ${advice}`);
  }
  if (count > 1 && !replace_all) {
    const advice = 'Add surrounding text to make it unique, or set replace_all.';
    return refuse('tool_failed', `old_string occurs ${count} times. ${advice}`);
  }
  if (length > bytesMax) {
    return refuse('too_large', `The edited file would pass the limit of ${bytesMax} bytes.`);
  }

  const edited = Buffer.alloc(length);
  let read = 0;
  let written = 0;
  insertAt = insertsFor(bytes, inserts);
  await eachMatch(bytes, search, (start, end) => {
    written += bytes.copy(edited, written, read, start);
    written += insertAt(start).copy(edited, written);
    read = end;
  });
  bytes.copy(edited, written, read);
  return ok({ bytes: edited, count });
}

export async function replaceText(
  text: string,
  replacement: Replacement,
  bytesMax: number,
): Promise<Result<{ text: string; count: number }>> {
  const replaced = await replaceBytes(Buffer.from(text), replacement, bytesMax);
  if (!replaced.ok) return replaced;
  return ok({ text: replaced.value.bytes.toString(), count: replaced.value.count });
}

/** Picks by the end of the line that a position is in. Positions must be asked for in order. */
function insertsFor(
  bytes: Buffer,
  { plain, crlf }: { plain: Buffer; crlf: Buffer },
): (position: number) => Buffer {
  if (plain.equals(crlf)) return () => plain;
  const lastLineEnd = bytes.lastIndexOf(LF);
  let lineEnd = -1;
  return (position) => {
    if (lineEnd < position) {
      lineEnd = position > lastLineEnd ? lastLineEnd : bytes.indexOf(LF, position);
    }
    return bytes[lineEnd - 1] === CR ? crlf : plain;
  };
}

/** Knuth-Morris-Pratt: its time is linear whatever the text, and it can stop between slices. */
async function eachMatch(
  bytes: Buffer,
  { needle, skipsCr, overlaps }: { needle: Buffer; skipsCr: boolean; overlaps: boolean },
  visit: (start: number, end: number) => void,
): Promise<void> {
  const borders = new Uint32Array(needle.length + 1);
  const advance = (matched: number, byte: number | undefined): number => {
    while (matched > 0 && needle[matched] !== byte) matched = borders[matched] ?? 0;
    return needle[matched] === byte ? matched + 1 : 0;
  };
  for (let index = 1; index < needle.length; index += 1) {
    borders[index + 1] = advance(borders[index] ?? 0, needle[index]);
  }

  // Where each of the latest characters began, since a CRLF counts as one.
  const starts = new Uint32Array(needle.length);
  let slot = 0;
  let matched = 0;
  let position = 0;
  const searchUpTo = (end: number): void => {
    while (position < end) {
      starts[slot] = position;
      slot = slot + 1 === starts.length ? 0 : slot + 1;
      if (skipsCr && bytes[position] === CR && bytes[position + 1] === LF) position += 1;
      matched = advance(matched, bytes[position]);
      position += 1;
      if (matched < needle.length) continue;
      visit(starts[slot] ?? 0, position);
      matched = overlaps ? (borders[matched] ?? 0) : 0;
    }
  };
  const pacer = new Pacer();
  while (position < bytes.length) {
    searchUpTo(Math.min(bytes.length, position + SLICE_BYTES));
    await pacer.pace();
  }
}
