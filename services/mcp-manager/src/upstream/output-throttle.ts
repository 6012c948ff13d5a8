export const UPSTREAM_MESSAGE_BYTES_MAX = 32 * 1024 * 1024;
const WINDOW_MS = 100;
const WINDOW_LINES_MAX = 1_000;
const LINES_PER_REQUEST = 10;
const BYTES_PER_LINE = 16 * 1024;
const FULL_WINDOWS_MAX = 30;
const NEWLINE = 0x0a;

/** Slows down a server that sends far more than it was asked for, and gives up on one that goes on. */
export class OutputThrottle {
  private windowEndsAtMs = 0;
  private linesLeft = WINDOW_LINES_MAX;
  private fullWindows = 0;

  /** Answers to our own requests are never a flood. */
  expectAnswer(): void {
    this.linesLeft += LINES_PER_REQUEST;
  }

  /** How long to wait before reading on. Throws when the flood has lasted too long. */
  admit(chunk: Uint8Array): number {
    const nowMs = performance.now();
    if (nowMs >= this.windowEndsAtMs) {
      const wasFull = this.linesLeft < 0;
      this.fullWindows = wasFull ? this.fullWindows + 1 : Math.max(0, this.fullWindows - 1);
      this.linesLeft = WINDOW_LINES_MAX;
      this.windowEndsAtMs = nowMs + WINDOW_MS;
    }
    if (this.fullWindows >= FULL_WINDOWS_MAX) {
      throw new Error('it floods the connection with output that nobody asked for');
    }
    this.linesLeft -= countLines(chunk) + chunk.length / BYTES_PER_LINE;
    return this.linesLeft < 0 ? Math.ceil(this.windowEndsAtMs - nowMs) + 1 : 0;
  }
}

export const oversized = (): Error =>
  new Error(`it sent a message of more than ${UPSTREAM_MESSAGE_BYTES_MAX} bytes`);

function countLines(chunk: Uint8Array): number {
  let count = 0;
  for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, at + 1)) count += 1;
  return count;
}
