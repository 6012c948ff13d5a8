import { Pacer } from '#concurrency';
import { Fault } from '#contracts';

import type { FilePatch, Hunk, HunkLine } from './patch.ts';

const LINES_MAX = 500_000;
const BOM = '\xEF\xBB\xBF';

/** Gives the bytes of text in an encoding that spells line ends and spaces as ASCII does. */
type Encode = (text: string) => Buffer;

/** What is left of a line when it is compared, from the strictest way to the loosest. */
const LIKENESSES: ((line: string) => string)[] = [
  (line) => line.slice(0, line.length - endOf(line).length),
  (line) => line.slice(0, lengthWithoutSpace(line)),
  (line) => line.slice(0, lengthWithoutSpace(line)).replace(/^[ \t]+/, ''),
];

const endOf = (line = ''): string =>
  line.endsWith('\r\n') ? '\r\n' : line.endsWith('\n') ? '\n' : '';

/** `trimEnd` would take the byte A0, which ends many a character of UTF-8, for a space. */
function lengthWithoutSpace(line: string): number {
  let length = line.length;
  while (length > 0 && line.charCodeAt(length - 1) <= 0x20) length -= 1;
  return length;
}

/**
 * Lines that no hunk changes keep their very bytes, and new ones get the line ends of their
 * neighbours. `notes` tells of each place that was not exactly as the patch said.
 */
export async function applyHunks(
  bytes: Buffer,
  { path, source = path, hunks }: FilePatch,
  encode: Encode,
  signal: AbortSignal,
): Promise<{ bytes: Buffer; notes: string[] }> {
  // One character for each byte, so that damaged bytes survive.
  const spell = (text: string): string => encode(text).toString('latin1');
  const whole = bytes.toString('latin1');
  const namesBom = hunks[0]?.lines.some(({ text }) => text.startsWith('\uFEFF'));
  const bom = whole.startsWith(BOM) && !namesBom ? BOM : '';
  const file = new PatchedFile(linesOf(source, whole.slice(bom.length)), spell, signal);
  const inOrder = hunks.every(({ start }) => start !== undefined)
    ? hunks.toSorted((one, other) => (one.start ?? 0) - (other.start ?? 0))
    : hunks;
  for (const hunk of inOrder)
    await file.apply(hunk, `Hunk ${hunks.indexOf(hunk) + 1} of ${source}`);
  return { bytes: Buffer.from(bom + file.finish(), 'latin1'), notes: file.notes };
}

function linesOf(path: string, text: string): string[] {
  const lines: string[] = [];
  for (let start = 0; start < text.length;) {
    if (lines.length === LINES_MAX) {
      throw new Fault('too_large', `${path} has over ${LINES_MAX} lines. Use edit.`);
    }
    const end = text.indexOf('\n', start) + 1 || text.length;
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}

class PatchedFile {
  readonly notes: string[] = [];
  private readonly written: string[] = [];
  private readonly pacer = new Pacer();
  /** The first line that no hunk has passed. */
  private cursor = 0;
  /** How far the last hunk lay from where it said. */
  private drift = 0;
  private isOpen: boolean;

  constructor(
    private readonly lines: string[],
    private readonly spell: (text: string) => string,
    private readonly signal: AbortSignal,
  ) {
    this.isOpen = lines.length > 0 && endOf(lines.at(-1)) === '';
  }

  async apply(hunk: Hunk, name: string): Promise<void> {
    const start = await this.locate(hunk, name);
    if (hunk.isMiscounted)
      this.notes.push(`${name} has other lines than its header counts. Check that it was whole.`);
    this.keepUpTo(start);
    const isLiteral = hunk.lines.some(({ sign, hasCr }) => hasCr && sign !== '+');
    for (const line of hunk.lines) {
      if (line.sign === '+')
        this.written.push(this.spell(line.text) + this.endFor(line, isLiteral));
      else if (line.sign === ' ') this.keepUpTo(this.cursor + 1);
      else this.cursor += 1;
    }
    if (this.cursor === this.lines.length && hunk.lines.some(({ isOpen }) => isOpen)) {
      this.isOpen = hunk.lines.some(({ sign, isOpen }) => isOpen && sign !== '-');
    }
  }

  finish(): string {
    this.keepUpTo(this.lines.length);
    const text = this.written.join('');
    return this.isOpen ? text.slice(0, text.length - endOf(text).length) : text;
  }

  private keepUpTo(end: number): void {
    for (; this.cursor < end; this.cursor += 1) {
      const line = this.lines[this.cursor] ?? '';
      this.written.push(line.endsWith('\n') ? line : line + this.endNearby);
    }
  }

  private get endNearby(): string {
    const { lines, cursor } = this;
    return endOf(lines[cursor - 1]) || endOf(lines[cursor]) || endOf(lines[0]) || '\n';
  }

  private endFor({ hasCr }: HunkLine, isLiteral: boolean): string {
    if (hasCr) return '\r\n';
    return isLiteral ? '\n' : this.endNearby;
  }

  private async locate(hunk: Hunk, name: string): Promise<number> {
    const from = await this.passHeadings(hunk, name);
    const old = hunk.lines.filter(({ sign }) => sign !== '+').map(({ text }) => this.spell(text));
    const stated = hunk.start === undefined ? undefined : hunk.start + this.drift;
    if (old.length === 0) {
      const start =
        stated ?? (hunk.headings.length > 0 && !hunk.isAtEnd ? from + 1 : this.lines.length);
      if (start >= from && start <= this.lines.length) return start;
      throw new Fault('tool_failed', `${name} adds lines at a place that the file does not have.`);
    }
    // A diff's indentation comes from the file, so another one there means other code.
    for (const likeness of stated === undefined ? LIKENESSES : LIKENESSES.slice(0, 2)) {
      const earliest = hunk.isAtEnd ? Math.max(from, this.lines.length - old.length) : from;
      const [start, other] = await this.find(old, likeness, earliest, stated);
      if (start === undefined) continue;
      const how = [
        hunk.start !== undefined && start !== hunk.start && `not at line ${hunk.start + 1}`,
        likeness !== LIKENESSES[0] && 'where the white space differs',
        other !== undefined && `though it also fits at line ${other + 1}`,
      ].filter(Boolean);
      if (how.length > 0)
        this.notes.push(`${name} was applied at line ${start + 1}, ${how.join(', ')}.`);
      this.drift = start - (hunk.start ?? start);
      return start;
    }
    const advice = 'Read the file again, and give hunks in its order, with its exact lines.';
    throw new Fault('tool_failed', `${name} does not fit: its old lines were not found. ${advice}`);
  }

  /** Gives the last heading's line, since a hunk may repeat that line as its first. */
  private async passHeadings({ headings }: Hunk, name: string): Promise<number> {
    let at = this.cursor - 1;
    for (const heading of headings) {
      const wanted = this.spell(heading);
      const found = await this.findHeading(wanted, at + 1);
      // Several hunks of one function each name it.
      at = found ?? (await this.findHeading(wanted, 0)) ?? -1;
      if (at < 0)
        throw new Fault(
          'tool_failed',
          `${name} does not fit: the line after its @@ was not found.`,
        );
    }
    return Math.max(at, this.cursor);
  }

  /** A whole line comes before one that only starts so. */
  private async findHeading(heading: string, from: number): Promise<number | undefined> {
    let partial: number | undefined;
    for (let index = from; index < this.lines.length; index += 1) {
      const line = this.lines[index] ?? '';
      if (index % 1024 === 0) await this.pace();
      if (!line.includes(heading)) continue;
      if (line.trim() === heading.trim()) return index;
      partial ??= index;
    }
    return partial;
  }

  /** The place nearest to `stated`, or else the first two places. */
  private async find(
    old: string[],
    likeness: (line: string) => string,
    from: number,
    stated: number | undefined,
  ): Promise<number[]> {
    const wanted = old.map(likeness);
    const last = this.lines.length - wanted.length;
    const places: number[] = [];
    let steps = 0;
    for (const start of stated === undefined ? upwards(from, last) : outwards(stated, from, last)) {
      const differsAt = wanted.findIndex(
        (line, index) => likeness(this.lines[start + index] ?? '') !== line,
      );
      if (differsAt < 0 && places.push(start) === (stated === undefined ? 2 : 1)) break;
      if (differsAt !== 0 || (steps += 1) % 1024 === 0) await this.pace();
    }
    return places;
  }

  private async pace(): Promise<void> {
    await this.pacer.pace();
    this.signal.throwIfAborted();
  }
}

function* upwards(first: number, last: number): Generator<number> {
  for (let at = first; at <= last; at += 1) yield at;
}

function* outwards(goal: number, first: number, last: number): Generator<number> {
  if (first > last) return;
  const middle = Math.max(first, Math.min(goal, last));
  for (let away = 0; middle + away <= last || middle - away >= first; away += 1) {
    if (middle + away <= last) yield middle + away;
    if (away > 0 && middle - away >= first) yield middle - away;
  }
}
