import { stripVTControlCharacters } from 'node:util';
import { type Excerpt, MARGIN_CHARACTERS } from '#scrubber';

/** Of a stream. Past it, only the newest page is shown. */
const UNREAD_BYTES_MAX = 128 * 1024;
const KEPT_BYTES = UNREAD_BYTES_MAX + MARGIN_CHARACTERS;
const WORD_BYTES_MAX = 4_096;
/** A shorter start of a key is little more than its vendor's prefix. */
const WORD_BYTES_MIN = 8;
/** A prompt, or dots that show progress. */
const FINISHED_WORD = /(?:[:?!>$#%)\]]|\.\.)$/;
const SPACES = Buffer.from(' \t\r\n');

export interface Page {
  excerpt: Excerpt;
  /** What came before it and will never be shown. */
  droppedBytes: number;
  /** What follows it and can be read now. */
  waitingBytes: number;
  /** The unfinished word at the end. */
  heldBytes: number;
}

/** What a person would see: no colours, no moves of the cursor, and plain line ends. */
export const plainText = (text: string): string =>
  stripVTControlCharacters(text).replace(/\r+\n/g, '\n');

/** The newest part of a stream that is still growing, and how far it has been read. */
export class StreamWindow {
  totalBytes = 0;
  private chunks: Buffer[] = [];
  private keptBytes = 0;
  private readBytes = 0;
  private isOpen = true;

  constructor(private readonly isTerminal = false) {}

  get hasNews(): boolean {
    return this.totalBytes > this.readBytes && this.showableEnd() > this.readBytes;
  }

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.totalBytes += chunk.length;
    this.keptBytes += chunk.length;
    // Small chunks cost more than their bytes.
    if (this.keptBytes > 2 * KEPT_BYTES || this.chunks.length > 1_000) this.kept();
  }

  close(): void {
    this.isOpen = false;
  }

  /** What is new, oldest first. */
  read(bytesMax: number): Page {
    const last = this.showableEnd();
    const hasOverflowed = this.totalBytes - this.readBytes > UNREAD_BYTES_MAX;
    const start = hasOverflowed ? this.boundaryAt(last - bytesMax) : this.readBytes;
    const end = Math.max(start, Math.min(last, this.boundaryAt(start + bytesMax)));
    const droppedBytes = start - this.readBytes;
    this.readBytes = end;
    const waitingBytes = Math.max(0, last - end);
    const heldBytes = this.totalBytes - end - waitingBytes;
    return { excerpt: this.excerpt(start, end), droppedBytes, waitingBytes, heldBytes };
  }

  /** The newest part, whether or not it has been read. */
  latest(bytesMax: number): Excerpt {
    const end = this.showableEnd();
    return this.excerpt(this.boundaryAt(Math.max(0, end - bytesMax)), end);
  }

  private kept(): Buffer {
    const [only] = this.chunks;
    if (only && this.chunks.length === 1 && only.length <= KEPT_BYTES) return only;
    const kept = Buffer.from(Buffer.concat(this.chunks).subarray(-KEPT_BYTES));
    this.chunks = [kept];
    this.keptBytes = kept.length;
    return kept;
  }

  private slice(start: number, end: number): Buffer {
    const kept = this.kept();
    const offset = this.totalBytes - kept.length;
    return kept.subarray(Math.max(0, start - offset), Math.max(0, end - offset));
  }

  /** The start of the character that lies at a position. */
  private boundaryAt(position: number): number {
    for (let at = position; at > position - 4 && at >= 0; at -= 1) {
      if (((this.slice(at, at + 1)[0] ?? 0) & 0xc0) !== 0x80) return at;
    }
    return position;
  }

  /** Half of a key looks like any word, so a long word is shown only once it has ended. */
  private showableEnd(): number {
    const total = this.totalBytes;
    if (!this.isOpen || total === 0) return total;
    const tail = this.slice(total - WORD_BYTES_MAX, total);
    const word = tail.subarray(tail.findLastIndex((byte) => SPACES.includes(byte)) + 1);
    const text = plainText(word.toString());
    const isShort = text.length < WORD_BYTES_MIN;
    if (!isShort && !FINISHED_WORD.test(text)) return total - word.length;
    return text.endsWith('\uFFFD') ? this.boundaryAt(total - 1) : total;
  }

  private excerpt(start: number, end: number): Excerpt {
    const textOf = (from: number, to: number): string => {
      const text = this.slice(from, to).toString();
      return this.isTerminal ? plainText(text) : text;
    };
    return {
      before: textOf(start - MARGIN_CHARACTERS, start),
      text: textOf(start, end),
      after: textOf(end, end + MARGIN_CHARACTERS),
      open: this.isOpen,
    };
  }
}
