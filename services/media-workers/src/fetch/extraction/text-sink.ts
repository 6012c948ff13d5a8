import { defuse, headOf } from '#contracts';

const BATCH_LENGTH = 32 * 1024;
/** Longer than any forged mark, once long runs of invisible characters are gone. */
const SEAM_LENGTH = 4 * 1024;
const INVISIBLE_RUN = /\p{Default_Ignorable_Code_Point}{17,}/gu;

/** Thrown through whoever is writing, to end the work as soon as there is no room or time. */
export class SinkFull extends Error {}

export interface SinkOptions {
  /** Characters to leave out at the start. */
  offset: number;
  bytesMax: number;
  /** By `performance.now()`. What was written by then is better than nothing. */
  endMs?: number;
  /** Whether imitations of the untrusted mark are to be defused. */
  isUntrusted: boolean;
}

/** Passes text on in batches, so that no converter holds its whole output. */
export class TextSink {
  /** Characters passed on. */
  length = 0;
  private bytes = 0;
  private skipped = 0;
  private pending = '';

  constructor(
    private readonly options: SinkOptions,
    private readonly take: (text: string) => void,
  ) {}

  /** Also what was skipped, or is not yet passed on. */
  get writtenLength(): number {
    return this.skipped + this.length + this.pending.length;
  }

  get isEmpty(): boolean {
    return this.writtenLength === 0;
  }

  /** From 0 to 1, roughly. */
  get fullness(): number {
    return (this.bytes + this.pending.length) / this.options.bytesMax;
  }

  write(text: string): void {
    for (let start = 0; start < text.length; start += BATCH_LENGTH) {
      this.pending += text.slice(start, start + BATCH_LENGTH);
      if (this.pending.length < BATCH_LENGTH) continue;
      this.flush(SEAM_LENGTH);
      if (this.length > 0 && performance.now() > (this.options.endMs ?? Infinity))
        throw new SinkFull();
    }
  }

  end(): void {
    this.flush(0);
  }

  private flush(heldLength: number): void {
    const text = this.options.isUntrusted ? defused(this.pending) : this.pending;
    const ready = heldLength === 0 ? text : headOf(text, Math.max(0, text.length - heldLength));
    this.pending = text.slice(ready.length);
    const skipped = this.length > 0 ? 0 : headOf(ready, this.options.offset - this.skipped).length;
    this.skipped += skipped;
    this.pass(ready.slice(skipped));
  }

  private pass(text: string): void {
    const room = this.options.bytesMax - this.bytes;
    // As it is sent, or the gateway would cut a text full of quotes, and its notes with it.
    const bytes = Buffer.byteLength(JSON.stringify(text));
    const fitting = bytes <= room ? text : wholeLines(text, room);
    this.take(fitting);
    this.length += fitting.length;
    this.bytes += bytes;
    if (bytes > room) throw new SinkFull();
  }
}

const defused = (text: string): string => defuse(text.replace(INVISIBLE_RUN, ''));

function wholeLines(text: string, bytesMax: number): string {
  const fitting = headOf(text, new TextEncoder().encodeInto(text, new Uint8Array(bytesMax)).read);
  return fitting.slice(0, fitting.lastIndexOf('\n') + 1) || fitting;
}
