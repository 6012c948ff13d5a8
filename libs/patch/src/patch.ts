import { Fault } from '#contracts';

export interface HunkLine {
  sign: ' ' | '-' | '+';
  /** Without its line end. */
  text: string;
  /** Whether the patch gives this line a CRLF that its own headers do not have. */
  hasCr: boolean;
  /** Marked as the last line of a file that has no final line end. */
  isOpen?: boolean;
}

export interface Hunk {
  lines: HunkLine[];
  /** How many lines of the old file come before it, if the patch says. */
  start?: number;
  /** Lines to find first, one after the other, such as a class and then its method. */
  headings: string[];
  isAtEnd?: boolean;
  /** Its header counts other lines than it has. */
  isMiscounted?: boolean;
}

/** What a patch does to one file. Only `move` and `copy` have a `source`. */
export interface FilePatch {
  action: 'add' | 'update' | 'delete' | 'move' | 'copy';
  path: string;
  source?: string;
  hunks: Hunk[];
  isExecutable?: boolean;
  /** A unified diff spells out what it deletes. Codex's format only names the file. */
  isUnseen?: boolean;
}

export const pathsOf = ({ source, path }: FilePatch): string[] =>
  source === undefined ? [path] : [source, path];

/** The hunks' text as it was (`-`) or as it will be (`+`). */
export const textOf = ({ hunks }: FilePatch, side: '-' | '+'): string =>
  hunks
    .flatMap(({ lines }) => lines.filter(({ sign }) => sign === ' ' || sign === side))
    .map(({ text }) => `${text}\n`)
    .join('');

/** A patch's lines, read in turn. */
export class PatchLines {
  private readonly lines: string[];
  private index = 0;

  constructor(patch: string) {
    const text = patch.replace(/^\uFEFF/, '');
    const isSavedWithCrlf = /^(\+\+\+|\*\*\*|diff) [^\n]*\r\n/m.test(text);
    this.lines = text.split(isSavedWithCrlf ? /\r?\n/ : '\n');
    if (this.lines.at(-1) === '') this.lines.pop();
  }

  get isDone(): boolean {
    return this.index >= this.lines.length;
  }

  peek(ahead = 0): string {
    return this.lines[this.index + ahead] ?? '';
  }

  take(): string {
    return this.lines[this.index++] ?? '';
  }

  /** Editors and models drop the space of an empty line of context. */
  takeHunkLine(): HunkLine {
    const line = this.take();
    const hasCr = line.endsWith('\r');
    const sign = line[0] === '+' || line[0] === '-' ? line[0] : ' ';
    return { sign, text: line.slice(1, hasCr ? -1 : undefined), hasCr };
  }

  /** About the line that is next. It quotes none, since a cut could halve a secret. */
  fault(problem: string): Fault {
    const line = Math.min(this.index + 1, this.lines.length);
    return new Fault('invalid_arguments', `Line ${line} of the patch: ${problem}.`);
  }
}

export const isHunkLine = (line: string): boolean => /^([ +-]|\r?$)/.test(line);

export const UNSIGNED_LINE = 'each line of a hunk must start with a space, - or +';
