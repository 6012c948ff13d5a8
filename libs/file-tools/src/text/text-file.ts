import { isUtf8 } from 'node:buffer';
import { extname } from 'node:path';

import iconv from 'iconv-lite';
import { z } from 'zod';

import {
  ASCII,
  type Charset,
  charsetNamed,
  charsetOfOpening,
  charsetOfWords,
  decode,
  encode,
  firstWideByte,
  isWide,
  LEAD_IN_BYTES,
  OPENING_BYTES,
  UTF_8,
  WORDS_BYTES,
} from '#charset';
import { Fault } from '#contracts';

import type { SpaceFile } from '../file-tools-deps.ts';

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

/** An argument that goes into a file, or is looked for in one. */
export const wholeText = z
  .string()
  .refine(
    (text) => !/\p{Surrogate}/u.test(text),
    'It holds half of a character (a lone surrogate). Give the whole character.',
  );

export const encodingArgument = z.string().optional();

export function charsetArgument(name: string | undefined): Charset | undefined {
  const charset = name ? charsetNamed(name) : undefined;
  if (charset || !name) return charset;
  const examples = 'utf-8, utf-16le, utf-16be, windows-1252, gbk or shift_jis';
  throw new Fault(
    'invalid_arguments',
    `encoding: "${name}" is not known. Give one such as ${examples}.`,
  );
}

export const notText = (path: string): Fault =>
  new Fault(
    'tool_failed',
    `${path} is not a text file. Try read_document, read_image or read_audio, or a command. ` +
      'If it is text, give its encoding.',
  );

/** What a result adds to name an encoding that is not UTF-8. */
export const savedAs = (charset: Charset): { note: string; structured?: { encoding: string } } =>
  charset === UTF_8
    ? { note: '' }
    : { note: ` The file is saved as ${charset}.`, structured: { encoding: charset } };

export function encodeFor(path: string, text: string, charset: Charset): Buffer {
  const bytes = encode(text, charset);
  if (charset === UTF_8 || decode(bytes, charset) === text) return bytes;
  const lacked = [...new Set(text)].find((one) => decode(encode(one, charset), charset) !== one);
  const advice = 'Leave it out, or write the whole file anew with write_file, as UTF-8.';
  throw new Fault(
    'tool_failed',
    `${path} is saved as ${charset}, which has no "${lacked}". ${advice}`,
  );
}

/**
 * UTF-16 or UTF-32 that the file plainly is, or plainly is not, outranks what was given. Read the
 * other way, a secret would pass the scrubber unrecognised.
 */
async function charsetAtOpening(opening: Buffer, given?: Charset): Promise<Charset | undefined> {
  const found = await charsetOfOpening(opening);
  if (!given || (found && isWide(found))) return found;
  const isPlainlyNarrow = found && opening.length > 0 && isUtf8(opening);
  return isWide(given) && isPlainlyNarrow ? found : given;
}

/** Gives undefined for a file that is not text. */
export async function charsetOfFile(bytes: Buffer, given?: Charset): Promise<Charset | undefined> {
  const charset = await charsetAtOpening(bytes.subarray(0, OPENING_BYTES), given);
  return charset === ASCII ? charsetOfWords(bytes) : charset;
}

/** A file's text, in pieces. A long file may be ASCII for a good while before it shows more. */
export class FileText {
  private constructor(
    private readonly file: SpaceFile,
    private readonly opening: Buffer,
    private found: Charset,
  ) {}

  /** Gives undefined for a file that is not text. */
  static async of(file: SpaceFile, given?: Charset): Promise<FileText | undefined> {
    const opening = await file.read(0, OPENING_BYTES);
    const charset = await charsetAtOpening(opening, given);
    return charset === undefined ? undefined : new FileText(file, opening, charset);
  }

  /** As far as the file has been read. */
  get charset(): Charset {
    return this.found === ASCII ? UTF_8 : this.found;
  }

  /** Gives undefined for a file that is longer than its opening. */
  async whole(): Promise<string | undefined> {
    if (this.file.size > this.opening.length) return undefined;
    if (this.found === ASCII) this.found = await charsetOfWords(this.opening);
    if (this.found === UTF_8 && this.opening[0] !== 0xef) return this.opening.toString();
    return iconv.decode(this.opening, this.found);
  }

  async *pieces(): AsyncGenerator<string> {
    let decoder: ReturnType<typeof iconv.getDecoder> | undefined;
    for await (const { chunk, position } of this.chunks()) {
      if (this.found === ASCII) {
        yield chunk.toString('latin1');
        continue;
      }
      decoder ??= iconv.getDecoder(this.found, { stripBOM: position === 0 });
      yield decoder.write(chunk);
    }
    yield decoder?.end() ?? '';
  }

  /** Reads on until the encoding shows. */
  async settle(signal: AbortSignal): Promise<void> {
    const chunks = this.chunks();
    while (this.found === ASCII && !(await chunks.next()).done) signal.throwIfAborted();
  }

  private async *chunks(): AsyncGenerator<{ chunk: Buffer; position: number }> {
    let position = 0;
    for await (const chunk of this.file.chunks()) {
      const wide = this.found === ASCII ? firstWideByte(chunk) : -1;
      if (wide >= 0) {
        const start = Math.max(0, position + wide - LEAD_IN_BYTES);
        this.found = await charsetOfWords(await this.file.read(start, WORDS_BYTES));
      }
      yield { chunk, position };
      position += chunk.length;
    }
  }
}
