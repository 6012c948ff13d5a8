import { isAscii, isUtf8 } from 'node:buffer';

import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import iconv from 'iconv-lite';
import { detect, detectAll } from 'jschardet';

import { type Charset, charsetNamed, isSingleByte, UTF_8 } from './charset.ts';

/** Reads the same in every encoding but UTF-16, so the words that come later must decide. */
export const ASCII = 'ascii';
/** How much of a file's start shows whether it is text. */
export const OPENING_BYTES = 64 * 1024;
/** How much is searched for words, from the first byte outside ASCII. */
export const WORDS_BYTES = 256 * 1024;
const SAMPLE_BYTES_MAX = 4096;
const SCAN_BYTES = 16 * 1024;
const WORD_MARGIN_BYTES = 8;

const WESTERN: Charset = 'windows-1252';
const CANDIDATES = [
  ...'cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp874 koi8-r'.split(' '),
  ...'gb18030 big5hkscs cp932 euc_jis_2004 cp949'.split(' '),
];
/** Below these, a few accented letters in Western text score as well as another script does. */
const CONFIDENCE_MIN = { singleByte: 0.14, multiByte: 0.03 };

/** What a file's start settles: undefined for one that is not text, and `ASCII` for nothing yet. */
export function charsetOfOpening(opening: Buffer): Charset | undefined {
  const marked = getBOMEncoding(opening);
  if (marked)
    return marked === 'utf-16le' && opening.indexOf('\0\0', 2) === 2 ? 'utf-32le' : marked;
  if (opening.toString('latin1', 0, 5) === '%PDF-') return undefined;
  if (!opening.includes(0)) return ASCII;
  const { encoding } = detect(opening.subarray(0, OPENING_BYTES));
  if (!encoding) return undefined;
  return /^utf-(16|32)/i.test(encoding) ? charsetNamed(encoding) : ASCII;
}

/** Gives -1 if there is none. */
export function firstWideByte(bytes: Buffer): number {
  for (let start = 0; start < bytes.length; start += SCAN_BYTES) {
    const part = bytes.subarray(start, start + SCAN_BYTES);
    if (!isAscii(part)) return start + part.findIndex((byte) => byte > 0x7f);
  }
  return -1;
}

/** The detector weighs every byte, so code or figures would drown the few words that tell. */
function wordsIn(bytes: Buffer): Buffer {
  const start = Math.max(0, firstWideByte(bytes) - WORD_MARGIN_BYTES);
  const text = bytes.toString('latin1', start, start + WORDS_BYTES);
  let words = '';
  let end = 0;
  for (const { index, 0: run } of text.matchAll(/[\x80-\xFF]{1,64}/g)) {
    const from = Math.max(end, index - WORD_MARGIN_BYTES);
    end = index + run.length + WORD_MARGIN_BYTES;
    words += text.slice(from, end);
    if (words.length > SAMPLE_BYTES_MAX) break;
  }
  return Buffer.from(words, 'latin1');
}

/** How many of the first characters outside ASCII are valid UTF-8, and how many are not. */
export function utf8Balance(bytes: Buffer): { valid: number; broken: number } {
  const words = wordsIn(bytes);
  const wide = words.toString().replace(/[\0-\x7F]+/g, '');
  const valid = wide.replaceAll('\uFFFD', '').length;
  return { valid, broken: isUtf8(words) ? 0 : wide.length - valid };
}

/** The encoding of text that `charsetOfOpening` left open. */
export function charsetOfWords(bytes: Buffer): Charset {
  if (isUtf8(bytes)) return UTF_8;
  // The detector rules UTF-8 out for a single damaged byte.
  const { valid, broken } = utf8Balance(bytes);
  if (valid > broken) return UTF_8;
  const guesses = detectAll(wordsIn(bytes), { detectEncodings: CANDIDATES, minimumThreshold: 0 });
  const charsets = guesses.map(({ encoding, confidence }) => {
    const charset = charsetNamed(encoding ?? '');
    const kind = charset && isSingleByte(charset) ? 'singleByte' : 'multiByte';
    return confidence >= CONFIDENCE_MIN[kind] ? charset : undefined;
  });
  return charsets.find(Boolean) ?? WESTERN;
}

/** Gives undefined for a file that is not text. */
export function detectCharset(bytes: Buffer): Charset | undefined {
  const charset = charsetOfOpening(bytes.subarray(0, OPENING_BYTES));
  return charset === ASCII ? charsetOfWords(bytes) : charset;
}

/** A whole text file as people save them, or undefined for one that is not text. */
export function decodeFile(bytes: Buffer): { charset: Charset; text: string } | undefined {
  const charset = detectCharset(bytes);
  return charset === undefined ? undefined : { charset, text: iconv.decode(bytes, charset) };
}
