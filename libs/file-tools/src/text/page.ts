import { headOf } from '#contracts';
import { type Excerpt, MARGIN_CHARACTERS } from '#scrubber';

export const PAGE_CHARACTERS_MAX = 50_000;

/** Both count from 0. */
export interface Position {
  offset: number;
  column: number;
}

export interface PageRange extends Position {
  /** In lines. */
  limit?: number;
}

export interface Page extends Excerpt {
  /** Where the next page starts, if there is more. */
  next?: Position;
  /** Whether the page ends because it is full. */
  isFull: boolean;
  /** Set when the range starts past the end. */
  lineCount?: number;
}

/** Cuts one page, with its margins, out of a text of any length. */
export async function cutPage(
  chunks: AsyncIterable<string> | Iterable<string>,
  range: PageRange,
  signal?: AbortSignal,
): Promise<Page> {
  const seeker = new Seeker(range);
  let before = '';
  let rest = '';
  for await (const chunk of chunks) {
    signal?.throwIfAborted();
    const start = seeker.advance(chunk);
    const passed = chunk.slice(Math.max(0, start - MARGIN_CHARACTERS), start);
    before = passed.length < MARGIN_CHARACTERS ? before + passed : passed;
    before = before.slice(-MARGIN_CHARACTERS);
    rest += chunk.slice(start);
    if (rest.length > PAGE_CHARACTERS_MAX + MARGIN_CHARACTERS) break;
  }
  if (rest === '') {
    const lineCount = seeker.offset + (before === '' || before.endsWith('\n') ? 0 : 1);
    return { before, text: '', after: '', isFull: false, lineCount };
  }
  const { end, lines, isFull } = pageEnd(rest, range.limit ?? Infinity);
  const page = { before, text: rest.slice(0, end), isFull };
  if (end === rest.length) return { ...page, after: '' };
  const next = { offset: range.offset + lines, column: lines > 0 ? 0 : seeker.column + end };
  return { ...page, after: rest.slice(end, end + MARGIN_CHARACTERS), next };
}

/** Counts its way to a position. A column past the end of its line stops at that end. */
class Seeker {
  offset = 0;
  column = 0;
  private hasArrived = false;

  constructor(private readonly goal: Position) {}

  /** How much of this chunk lies before the goal. */
  advance(chunk: string): number {
    if (this.hasArrived) return 0;
    let index = 0;
    while (this.offset < this.goal.offset) {
      index = chunk.indexOf('\n', index) + 1;
      if (index === 0) return chunk.length;
      this.offset += 1;
    }
    const lineEnd = chunk.indexOf('\n', index);
    const available = (lineEnd === -1 ? chunk.length : lineEnd) - index;
    const step = Math.min(available, this.goal.column - this.column);
    this.column += step;
    this.hasArrived = lineEnd !== -1 || this.column === this.goal.column;
    return index + step;
  }
}

function pageEnd(text: string, limit: number): { end: number; lines: number; isFull: boolean } {
  let end = 0;
  let lines = 0;
  while (lines < limit && end < text.length) {
    const lineEnd = text.indexOf('\n', end) + 1 || text.length;
    if (lineEnd > PAGE_CHARACTERS_MAX) {
      return { end: end || headOf(text, PAGE_CHARACTERS_MAX).length, lines, isFull: true };
    }
    end = lineEnd;
    lines += 1;
  }
  return { end, lines, isFull: false };
}
