import { isUtf8 } from 'node:buffer';
import { extname } from 'node:path';

import { Fault } from '#contracts';

import { type Charset, decodeFile, encode, unencodable } from './encoding.ts';

// Bytes that are not UTF-8 are held as lone surrogates, which no valid text has.
const ESCAPE_BASE = 0xdc00;
const HIGH_BYTES =
  /[\xC2-\xDF][\x80-\xBF]|[\xE0-\xEF][\x80-\xBF]{2}|[\xF0-\xF4][\x80-\xBF]{3}|[\x80-\xFF]/g;
const ESCAPED_BYTE = /([\uDC80-\uDCFF])/u;

const MIME_TYPES: Record<string, string> = {
  '.csv': 'text/csv',
  '.html': 'text/html',
  '.ics': 'text/calendar',
  '.json': 'application/json',
  '.md': 'text/markdown',
  '.svg': 'image/svg+xml',
  '.xml': 'application/xml',
};

export const textMimeType = (path: string): string =>
  MIME_TYPES[extname(path).toLowerCase()] ?? 'text/plain';

export interface TextFile {
  text: string;
  /** The bytes of other text in this file's encoding. What is unchanged keeps its very bytes. */
  toBytes(text: string): Buffer;
}

export const notText = (path: string): Fault =>
  new Fault(
    'tool_failed',
    `${path} is not a text file. Try read_document, read_image or read_audio, or a command.`,
  );

export function encodeFor(path: string, text: string, charset: Charset): Buffer {
  const character = unencodable(text, charset);
  if (character === undefined) return encode(text, charset);
  const advice = 'Leave it out, or write the whole file anew with write_file, which saves UTF-8.';
  throw new Fault(
    'tool_failed',
    `${path} is saved as Latin-1, which has no "${character}". ${advice}`,
  );
}

export function parseTextFile(path: string, bytes: Buffer): TextFile {
  const decoded = decodeFile(bytes);
  if (!decoded) throw notText(path);
  const { charset, bomLength, text } = decoded;
  const bom = bytes.subarray(0, bomLength);
  if (charset === 'utf-8' && !isUtf8(bytes)) {
    return {
      text: escapeDamage(bytes.subarray(bomLength)),
      toBytes: (changed) => Buffer.concat([bom, restoreDamage(changed)]),
    };
  }
  const oddByte = bytes.subarray(
    bytes.length - (charset.startsWith('utf-16') ? bytes.length % 2 : 0),
  );
  return {
    text,
    toBytes: (changed) => Buffer.concat([bom, encodeFor(path, changed, charset), oddByte]),
  };
}

function escapeDamage(bytes: Buffer): string {
  return bytes.toString('latin1').replace(HIGH_BYTES, (run) => {
    const sequence = Buffer.from(run, 'latin1');
    if (isUtf8(sequence)) return sequence.toString();
    return String.fromCharCode(...Array.from(sequence, (byte) => ESCAPE_BASE + byte));
  });
}

function restoreDamage(text: string): Buffer {
  const toBytes = (part: string, index: number): Buffer =>
    index % 2 === 0 ? Buffer.from(part) : Buffer.of(part.charCodeAt(0) - ESCAPE_BASE);
  return Buffer.concat(text.split(ESCAPED_BYTE).map(toBytes));
}
