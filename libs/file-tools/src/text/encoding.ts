import { isUtf8 } from 'node:buffer';

export type Charset = 'utf-8' | 'utf-16le' | 'utf-16be' | 'latin-1';

export interface Encoding {
  charset: Charset;
  bomLength: number;
}

/** How much of a file's start decides its encoding. */
export const SAMPLE_BYTES = 64 * 1024;

// What people call Latin-1 is nearly always Windows-1252, which has these at 0x80 to 0x9F.
const WINDOWS_CHARACTERS = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ';

/** Gives undefined for a file that is not text. */
export function detectEncoding(sample: Buffer): Encoding | undefined {
  const [first, second, third] = sample;
  if (first === 0xef && second === 0xbb && third === 0xbf)
    return { charset: 'utf-8', bomLength: 3 };
  if (first === 0xff && second === 0xfe) return { charset: 'utf-16le', bomLength: 2 };
  if (first === 0xfe && second === 0xff) return { charset: 'utf-16be', bomLength: 2 };
  if (first === 0x25 && sample.toString('latin1', 0, 5) === '%PDF-') return undefined;

  const whole = sample.length < SAMPLE_BYTES ? sample : sample.subarray(0, utf8End(sample));
  if (isUtf8(whole) && !sample.includes(0)) return { charset: 'utf-8', bomLength: 0 };
  const charset = guessUtf16(sample) ?? guessEightBit(whole);
  return charset && { charset, bomLength: 0 };
}

/** Without a byte order mark, UTF-16 shows itself by a zero in every other place. */
function guessUtf16(sample: Buffer): Charset | undefined {
  if (sample.length < 4 || sample.length % 2 !== 0) return undefined;
  const pairs = sample.length / 2;
  const even = count(sample, (byte, index) => byte === 0 && index % 2 === 0);
  const odd = count(sample, (byte, index) => byte === 0 && index % 2 === 1);
  if (Math.max(even, odd) <= pairs / 2 || Math.min(even, odd) > pairs / 50) return undefined;
  const charset = odd > even ? 'utf-16le' : 'utf-16be';
  return /[\0-\x06\x0E-\x19]/.test(decode(sample, charset)) ? undefined : charset;
}

function guessEightBit(sample: Buffer): Charset | undefined {
  const controls = count(sample, (byte) => byte < 0x07 || (byte > 0x0d && byte < 0x1a));
  if (controls > Math.max(4, sample.length / 50)) return undefined;
  if (isUtf8(sample)) return 'utf-8';
  return sample.includes(0) ? undefined : eightBitCharset(sample);
}

/** A few damaged characters do not make a UTF-8 file Latin-1. */
function eightBitCharset(bytes: Buffer): Charset {
  if (isUtf8(bytes)) return 'utf-8';
  const text = bytes.toString();
  let balance = 0;
  for (let index = 0; index < text.length; index += 1) {
    const unit = text.charCodeAt(index);
    if (unit > 0x7f) balance += unit === 0xfffd ? -1 : 1;
  }
  return balance > 0 ? 'utf-8' : 'latin-1';
}

function count(bytes: Buffer, matches: (byte: number, index: number) => boolean): number {
  return bytes.reduce((total, byte, index) => total + Number(matches(byte, index)), 0);
}

/** Where the last complete UTF-8 character ends. */
function utf8End(bytes: Buffer): number {
  for (let back = 1; back <= Math.min(3, bytes.length); back += 1) {
    const byte = bytes.readUint8(bytes.length - back);
    if (byte < 0x80) break;
    const length = Math.clz32(~byte << 24);
    if (length > 1) return length > back ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

function decode(bytes: Buffer, charset: Charset): string {
  if (charset === 'utf-8') return bytes.toString();
  if (charset === 'utf-16le') return bytes.toString('utf16le');
  if (charset === 'utf-16be') {
    const even = bytes.subarray(0, bytes.length - (bytes.length % 2));
    return Buffer.from(even).swap16().toString('utf16le');
  }
  const fromWindows = (byte: string): string =>
    WINDOWS_CHARACTERS.charAt(byte.charCodeAt(0) - 0x80);
  return bytes.toString('latin1').replace(/[\x80-\x9F]/g, fromWindows);
}

/** The first character of the text that the charset lacks. */
export function unencodable(text: string, charset: Charset): string | undefined {
  if (charset !== 'latin-1') return undefined;
  const others = text.match(/[^\0-\x7F\xA0-\xFF]/gu);
  return others?.find((character) => !WINDOWS_CHARACTERS.includes(character));
}

export function encode(text: string, charset: Charset): Buffer {
  if (charset === 'utf-8') return Buffer.from(text);
  if (charset === 'utf-16le') return Buffer.from(text, 'utf16le');
  if (charset === 'utf-16be') return Buffer.from(text, 'utf16le').swap16();
  const toWindows = (character: string): string =>
    String.fromCharCode(0x80 + WINDOWS_CHARACTERS.indexOf(character));
  return Buffer.from(text.replace(/[^\0-\xFF]/g, toWindows), 'latin1');
}

/** Decodes chunks that may end inside a character. */
export async function* decodeChunks(
  chunks: AsyncIterable<Buffer>,
  charset: Charset,
): AsyncGenerator<string> {
  let carried: Buffer = Buffer.alloc(0);
  // A long file may be plain ASCII for a good while before it shows that it is Latin-1.
  const charsetOf = (bytes: Buffer): Charset =>
    charset === 'utf-8' ? eightBitCharset(bytes) : charset;
  for await (const chunk of chunks) {
    const bytes = carried.length > 0 ? Buffer.concat([carried, chunk]) : chunk;
    const end = charset === 'utf-8' ? utf8End(bytes) : bytes.length - (bytes.length % 2);
    const whole = bytes.subarray(0, end);
    carried = bytes.subarray(end);
    yield decode(whole, charsetOf(whole));
  }
  if (carried.length > 0) yield decode(carried, charsetOf(carried));
}

/** A whole text file as people save them, or undefined for one that is not text. */
export function decodeFile(bytes: Buffer): (Encoding & { text: string }) | undefined {
  const detected = detectEncoding(bytes.subarray(0, SAMPLE_BYTES));
  if (!detected) return undefined;
  const { bomLength } = detected;
  const isUnsure = detected.charset === 'utf-8' && bomLength === 0 && bytes.length >= SAMPLE_BYTES;
  const charset = isUnsure ? eightBitCharset(bytes) : detected.charset;
  return { charset, bomLength, text: decode(bytes.subarray(bomLength), charset) };
}
