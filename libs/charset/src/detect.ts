import { isAscii, isUtf8 } from 'node:buffer';

import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import iconv from 'iconv-lite';
import type { DetectionResult } from 'jschardet';

import { type Charset, charsetNamed, decode, isWide, UTF_8 } from './charset.ts';

/** Reads the same in every encoding but UTF-16, so the words that come later must decide. */
export const ASCII = 'ascii';
/** How much of a file's start shows whether it is text. */
export const OPENING_BYTES = 64 * 1024;
/** How much decides the encoding, from just before the first byte outside ASCII. */
export const WORDS_BYTES = 256 * 1024;
export const LEAD_IN_BYTES = 32;
/** The detector weighs every byte, so more code or figures would drown the words that tell. */
const SAMPLE_BYTES = 1024;
const SCAN_BYTES = 16 * 1024;
const CONFIDENCE_MIN = 0.2;

type Era = 'MODERN_WEB' | 'ALL';

/** The detector is loaded on first use, since its models take 60 MB. */
async function guess(bytes: Buffer, era: Era, maxBytes?: number): Promise<DetectionResult> {
  const { chardet } = await import('jschardet');
  const encodingEra = chardet.EncodingEra[era];
  return chardet.detect(bytes, { encodingEra, maxBytes, preferSuperset: true });
}

/** What a file's start settles: undefined for one that is not text, and `ASCII` for nothing yet. */
export async function charsetOfOpening(opening: Buffer): Promise<Charset | undefined> {
  const marked = getBOMEncoding(opening);
  if (marked)
    return marked === 'utf-16le' && opening.indexOf('\0\0', 2) === 2 ? 'utf-32le' : marked;
  // Asked about every file, the detector would take a log in colour for binary.
  if (!opening.includes(0) && opening.toString('latin1', 0, 5) !== '%PDF-') return ASCII;
  const { encoding } = await guess(opening, 'MODERN_WEB');
  if (encoding && !isWide(encoding.toLowerCase())) return ASCII;
  const wide = charsetNamed(encoding ?? '');
  const unmarked = wide ? [wide] : ['utf-16le', 'utf-16be'];
  return unmarked.find((one) => readsAsText(decode(opening, one), wide !== undefined));
}

/**
 * The detector errs both ways on UTF-16 without a mark. It misses what is short or has no letters,
 * and it takes narrow text among zeros for it, which would disguise a secret.
 */
const readsAsText = (text: string, isGuessed: boolean): boolean =>
  /^[\t-\r -\xFF]{2,}$/.test(text) || (isGuessed && /[ \n]/.test(text) && !text.includes('\0'));

/** The encoding of text that `charsetOfOpening` left open. */
export async function charsetOfWords(bytes: Buffer): Promise<Charset> {
  if (isUtf8(bytes)) return UTF_8;
  // Detectors rule UTF-8 out for one damaged byte.
  const { valid, broken } = utf8Balance(bytes);
  if (valid > broken) return UTF_8;
  const words = wordsIn(bytes);
  const { encoding, confidence } = await guess(words, 'MODERN_WEB', SAMPLE_BYTES);
  // No detector can place a few lone accents: "naïve" passes for Baltic, "déjà vu" for Russian.
  const isTold =
    /[\x80-\xFF]{4}/.test(words.toString('latin1', 0, SAMPLE_BYTES)) ||
    (confidence >= CONFIDENCE_MIN && words.length > 2 * LEAD_IN_BYTES);
  return (isTold && charsetNamed(encoding ?? '')) || 'windows-1252';
}

/** What an XML declaration or a meta tag near the start says. */
export async function declaredCharset(markup: Buffer): Promise<Charset | undefined> {
  const { encoding, mimeType } = await guess(markup, 'ALL', OPENING_BYTES);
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

function wordsIn(bytes: Buffer): Buffer {
  const start = Math.max(0, firstWideByte(bytes) - LEAD_IN_BYTES);
  return bytes.subarray(start, start + WORDS_BYTES);
}

/** How many of the first characters outside ASCII are valid UTF-8, and how many are not. */
export function utf8Balance(bytes: Buffer): { valid: number; broken: number } {
  const wide = String(wordsIn(bytes)).replace(/[\0-\x7F]+/g, '');
  const valid = wide.replaceAll('\uFFFD', '').length;
  return { valid, broken: isUtf8(bytes) ? 0 : wide.length - valid };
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
