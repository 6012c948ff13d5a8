import { isAscii, isUtf8 } from 'node:buffer';

import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import iconv from 'iconv-lite';

import { type Charset, charsetNamed, decode, isSingleByte, UTF_8 } from './charset.ts';
import { guessesFor } from './detector.ts';

/** Reads the same in every encoding but UTF-16, so the words that come later must decide. */
export const ASCII = 'ascii';
/** How much of a file's start shows whether it is text. */
export const OPENING_BYTES = 64 * 1024;
/** How much is searched for words, from the first byte outside ASCII. */
export const WORDS_BYTES = 256 * 1024;
const SAMPLE_BYTES_MAX = 4096;
const SCAN_BYTES = 16 * 1024;
const WORD_MARGIN_BYTES = 12;

const CONTROL = /[\0-\x06\x0E-\x19]/;
const PLAIN = /^[\t-\r -~\xA0-\xFF]{2,}$/;

const OPENING_CANDIDATES = ['cp1252', 'utf-16-le', 'utf-16-be', 'utf-32-le', 'utf-32-be'];
const WESTERN: Charset = 'windows-1252';
const ANY_TEXT = 'cp1252 cp1250 cp1254 gb18030 big5hkscs cp932 euc_jis_2004 cp949'.split(' ');
/** These are tried only on whole words outside ASCII, or a lone è would pass for Russian. */
const OTHER_ALPHABETS = 'cp1251 koi8-r cp1253 cp1255 cp1256 cp874'.split(' ');
/** Below these, a few accented letters in Western text score as well as another script does. */
const CONFIDENCE_MIN = { singleByte: 0.1, multiByte: 0.03 };

/** What a file's start settles: undefined for one that is not text, and `ASCII` for nothing yet. */
export async function charsetOfOpening(opening: Buffer): Promise<Charset | undefined> {
  const marked = getBOMEncoding(opening);
  if (marked)
    return marked === 'utf-16le' && opening.indexOf('\0\0', 2) === 2 ? 'utf-32le' : marked;
  if (opening.toString('latin1', 0, 5) === '%PDF-') return undefined;
  if (!opening.includes(0) && (isUtf8(opening) || isMostlyUtf8(opening))) return ASCII;
  if (!CONTROL.test(opening.toString('latin1'))) return ASCII;
  const sample = opening.subarray(0, SAMPLE_BYTES_MAX);
  const encoding = (await guessesFor(sample, OPENING_CANDIDATES))[0]?.encoding;
  // The detector takes UTF-16 that is very short, or has no letters, for binary.
  if (!encoding) return ['utf-16le', 'utf-16be'].find((one) => PLAIN.test(decode(sample, one)));
  return /^utf-(16|32)/i.test(encoding) ? charsetNamed(encoding) : ASCII;
}

/** What an XML declaration or a meta tag near the start says. */
export async function declaredCharset(markup: Buffer): Promise<Charset | undefined> {
  const [{ encoding, mimeType } = {}] = await guessesFor(markup.subarray(0, SAMPLE_BYTES_MAX));
  return /html|xml/.test(mimeType ?? '') ? charsetNamed(encoding ?? '') : undefined;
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

/** The detector rules UTF-8 out for a single damaged byte. */
function isMostlyUtf8(bytes: Buffer): boolean {
  const { valid, broken } = utf8Balance(bytes);
  return valid > broken;
}

/** The encoding of text that `charsetOfOpening` left open. */
export async function charsetOfWords(bytes: Buffer): Promise<Charset> {
  if (isUtf8(bytes) || isMostlyUtf8(bytes)) return UTF_8;
  const words = wordsIn(bytes);
  const hasWideWord = /[\x80-\xFF]{4}/.test(words.toString('latin1'));
  const candidates = hasWideWord ? [...ANY_TEXT, ...OTHER_ALPHABETS] : ANY_TEXT;
  const guesses = await guessesFor(words, candidates);
  const charsets = guesses.map(({ encoding, confidence }) => {
    const charset = charsetNamed(encoding ?? '');
    const kind = charset && isSingleByte(charset) ? 'singleByte' : 'multiByte';
    return confidence >= CONFIDENCE_MIN[kind] ? charset : undefined;
  });
  return charsets.find(Boolean) ?? WESTERN;
}

/** Gives undefined for a file that is not text. */
export async function detectCharset(bytes: Buffer): Promise<Charset | undefined> {
  const charset = await charsetOfOpening(bytes.subarray(0, OPENING_BYTES));
  return charset === ASCII ? charsetOfWords(bytes) : charset;
}

/** A whole text file as people save them, or undefined for one that is not text. */
export async function decodeFile(bytes: Buffer): Promise<string | undefined> {
  const charset = await detectCharset(bytes);
  return charset === undefined ? undefined : iconv.decode(bytes, charset);
}
