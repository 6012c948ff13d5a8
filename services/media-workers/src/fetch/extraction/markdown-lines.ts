import type { TextSink } from './text-sink.ts';

/** Deeper lists and quotes stay at this level, or each line would be mostly its margin. */
const INDENTS_MAX = 12;
const HELD_SPACE_MAX = 16 * 1024;

/** Undoes what the call that gave it began. */
export type End = () => void;
export type Marks = readonly [open: string, close: string];

export const STRUCK: Marks = ['~~', '~~'];
export const RAISED: Marks = ['^(', ')'];
export const LOWERED: Marks = ['_(', ')'];

/** Ends the last first. */
export const together =
  (...ends: End[]): End =>
  () => {
    for (const end of ends.toReversed()) end();
  };

/**
 * Writes Markdown forwards only. Spaces, breaks, margins and opening marks wait for the next word,
 * so nothing is ever trimmed, and an empty element leaves no trace.
 */
export class MarkdownLines {
  private readonly indents: { first: string; rest: string; isUsed: boolean }[] = [];
  private readonly marks: { marks: Marks; isOpen: boolean }[] = [];
  private readonly depths = { flat: 0, tight: 0, cell: 0 };
  private code?: { opening: string; held: string; isEmpty: boolean };
  private breaks = 0;
  private position: 'start' | 'after_rule' | 'after_word' | 'after_space' = 'start';

  constructor(private readonly sink: TextSink) {}

  /** Whether breaks are only spaces here, as in a heading, a link or a cell. */
  get isFlat(): boolean {
    return this.depths.flat > 0;
  }

  get isCode(): boolean {
    return this.code !== undefined;
  }

  words(text: string): void {
    if (this.code) return this.verbatim(this.code, text);
    const spaced = text.replace(/\s{2,}|[^\S ]/g, ' ');
    const words = spaced.trim();
    if (spaced.startsWith(' ')) this.space();
    if (words === '') return;
    this.startLine();
    if (this.position === 'after_space') this.sink.write(' ');
    this.openMarks();
    this.sink.write(this.depths.cell > 0 ? words.replaceAll('|', '\\|') : words);
    this.position = spaced.endsWith(' ') ? 'after_space' : 'after_word';
  }

  /** Structure, such as a table's bars, which stands outside all marks. */
  rule(text: string): void {
    this.closeMarks();
    this.startLine();
    this.sink.write(text);
    this.position = 'after_rule';
  }

  lineBreak(): void {
    if (this.code) this.code.held += '\n';
    else if (this.isFlat) this.space();
    else this.breaks = Math.min(2, this.breaks + 1);
  }

  blockBreak(): void {
    if (this.code) this.code.held += this.code.held.endsWith('\n') ? '' : '\n';
    else if (this.isFlat) this.space();
    else this.breaks = Math.max(this.breaks, this.depths.tight > 0 ? 1 : 2);
  }

  block(): End {
    this.blockBreak();
    return () => this.blockBreak();
  }

  /** `flat`: on one line. `tight`: no empty lines between blocks. `cell`: bars are escaped. */
  within(mode: keyof typeof this.depths): End {
    this.depths[mode] += 1;
    return () => void (this.depths[mode] -= 1);
  }

  indent(first: string, rest = ' '.repeat(first.length)): End {
    if (this.isFlat || this.code || this.indents.length >= INDENTS_MAX) return () => {};
    this.indents.push({ first, rest, isUsed: false });
    return () => void this.indents.pop();
  }

  /** Marks are closed at the end of each line and cell, and opened again in the next. */
  mark(marks: Marks): End {
    const isRepeat = marks[0] === marks[1] && this.marks.some((held) => held.marks[0] === marks[0]);
    if (isRepeat) return () => {};
    const entry = { marks, isOpen: false };
    this.marks.push(entry);
    return () => {
      if (entry.isOpen) this.sink.write(marks[1]);
      this.marks.splice(this.marks.lastIndexOf(entry), 1);
    };
  }

  /** With an empty fence, the code stands bare. */
  codeBlock(fence: string, language: string): End {
    const code = { opening: fence && `${fence}${language}\n`, held: '', isEmpty: true };
    this.code = code;
    return () => {
      this.code = undefined;
      if (!code.isEmpty && fence) this.sink.write(`\n${this.margin()}${fence}`);
    };
  }

  private verbatim(code: NonNullable<typeof this.code>, text: string): void {
    const all = code.isEmpty ? (code.held + text).replace(/^\n+/, '') : code.held + text;
    const shown = all.length > HELD_SPACE_MAX && all.trim() === '' ? all : all.trimEnd();
    code.held = all.slice(shown.length);
    if (shown === '') return;
    const newLine = `\n${this.margin(true)}`;
    if (code.isEmpty) this.rule(code.opening.replace('\n', newLine));
    code.isEmpty = false;
    const body = shown.trimStart();
    this.sink.write(shown.slice(0, shown.length - body.length).replaceAll('\n', newLine));
    this.openMarks();
    this.sink.write(body.replaceAll('\n', newLine));
  }

  private space(): void {
    if (this.position === 'after_word') this.position = 'after_space';
  }

  private margin(withUnused = false): string {
    return this.indents.map(({ rest, isUsed }) => (isUsed || withUnused ? rest : '')).join('');
  }

  private startLine(): void {
    if (this.breaks === 0 && this.position !== 'start') return;
    this.closeMarks();
    if (this.position !== 'start') this.sink.write(this.breaks > 1 ? `\n${this.margin()}\n` : '\n');
    for (const indent of this.indents) {
      this.sink.write(indent.isUsed ? indent.rest : indent.first);
      indent.isUsed = true;
    }
    this.breaks = 0;
    this.position = 'after_rule';
  }

  private openMarks(): void {
    for (const entry of this.marks) {
      if (!entry.isOpen) this.sink.write(entry.marks[0]);
      entry.isOpen = true;
    }
  }

  private closeMarks(): void {
    for (let index = this.marks.length - 1; index >= 0; index -= 1) {
      const entry = this.marks[index];
      if (!entry?.isOpen) continue;
      this.sink.write(entry.marks[1]);
      entry.isOpen = false;
    }
  }
}

/** 1 is "a", and 27 is "aa". */
const lettersOf = (number: number): string =>
  number < 1
    ? ''
    : lettersOf(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26));

const NUMERALS = {
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
};
const NUMERAL_MAX = 3_999;

function numeralOf(number: number): string {
  const found = Object.entries(NUMERALS).find(([, value]) => value <= number);
  return found ? found[0] + numeralOf(number - found[1]) : '';
}

/** An item's number in one of HTML's list types: `1`, `a`, `A`, `i` or `I`. */
export function ordinalOf(number: number, type = '1'): string {
  if (!/^[ai]$/i.test(type) || number < 1 || number > NUMERAL_MAX) return String(number);
  const text = type.toLowerCase() === 'a' ? lettersOf(number) : numeralOf(number);
  return type === type.toLowerCase() ? text : text.toUpperCase();
}
