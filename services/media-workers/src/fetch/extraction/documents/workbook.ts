import { Fault } from '#contracts';
import { MarkdownGrid } from '../markdown-grid.ts';
import { type End, LOWERED, type MarkdownLines, RAISED, STRUCK } from '../markdown-lines.ts';
import { CellFormats } from './cell-formats.ts';
import {
  type Attributes,
  isOn,
  type OfficeArchive,
  targetsOf,
  type XmlHandler,
} from './office-archive.ts';
import type { Reading } from './office-reading.ts';
import { eachPage } from './pages.ts';
import { SharedStrings } from './shared-strings.ts';
import { type Format, readFormat } from './word-styles.ts';

const SHARED_TEXT_BYTES_MAX = 128 * 2 ** 20;
/** Excel's own limit is 32,767. */
const CELL_LENGTH_MAX = 1_000_000;
const COLUMNS_MAX = 16_384;

/** Each sheet as a table of the values that were last calculated. */
export async function readWorkbook(reading: Reading, main: string): Promise<void> {
  const { archive, job, sink, lines, conversion } = reading;
  const relations = await archive.relationsOf(main);
  const formats = new CellFormats();
  const sheets: Attributes[] = [];
  await archive.read(main, {
    open(name, attributes) {
      if (name === 'workbookPr') formats.is1904 ||= isOn(attributes.date1904 ?? '0');
      if (name === 'sheet') sheets.push(attributes);
    },
  });
  for (const part of targetsOf(relations, 'styles')) await formats.read(archive, part);
  const strings = new SharedStrings(job.path);
  try {
    for (const part of targetsOf(relations, 'sharedStrings'))
      await readStrings(archive, part, strings);
    await eachPage(
      { noun: 'sheet', count: sheets.length },
      job,
      sink,
      conversion,
      async (number, heading) => {
        const { name = '', state = 'visible', rid = '' } = sheets[number - 1] ?? {};
        const part = relations.get(rid)?.target ?? '';
        reading.writeHeading(heading(state === 'visible' ? name : `${name} (hidden)`));
        await archive.read(part, new SheetWriter(lines, strings, formats));
        const attached = await archive.relationsOf(part);
        for (const comments of targetsOf(attached, 'comments'))
          await readComments(reading, comments);
        for (const drawing of targetsOf(attached, 'drawing')) await reading.writeText(drawing);
      },
    );
  } finally {
    strings.close();
  }
}

/** Gathers a text that may be made of runs, each with its own format. */
class RichText implements XmlHandler {
  private value = '';
  private run: Format = {};

  open(name: string, attributes: Attributes): ReturnType<XmlHandler['open']> {
    // A Japanese word's reading follows it here.
    if (name === 'rPh') return 'skip';
    readFormat(this.run, name, attributes);
    if (name !== 'r') return undefined;
    const before = this.value;
    this.value = '';
    return () => {
      const { isStruck, alignment } = this.run;
      const shift =
        alignment === 'superscript' ? RAISED : alignment === 'subscript' ? LOWERED : undefined;
      const text = shift ? shift.join(this.value) : this.value;
      this.value = '';
      this.run = {};
      this.text(before + (isStruck ? STRUCK.join(text) : text), 't');
    };
  }

  text(text: string, within: string): void {
    if (within === 't' || within === 'v') this.value += text;
    if (this.value.length > CELL_LENGTH_MAX) throw new Error('one of its cells is too long.');
  }

  take(): string {
    const { value } = this;
    this.value = '';
    return value.replace(/_x([0-9A-F]{4})_/g, (_match, code: string) =>
      String.fromCharCode(Number.parseInt(code, 16)),
    );
  }
}

function readStrings(archive: OfficeArchive, part: string, strings: SharedStrings): Promise<void> {
  const rich = new RichText();
  const add = (): void => {
    strings.add(rich.take());
    if (strings.bytes <= SHARED_TEXT_BYTES_MAX) return;
    throw new Fault(
      'too_large',
      `Its texts unpack to over ${SHARED_TEXT_BYTES_MAX / 2 ** 20} MiB.`,
    );
  };
  return archive.read(part, {
    open: (name, attributes) => (name === 'si' ? add : rich.open(name, attributes)),
    text: (text, within) => rich.text(text, within),
  });
}

function readComments({ archive, lines }: Reading, part: string): Promise<void> {
  const rich = new RichText();
  return archive.read(part, {
    open(name, attributes) {
      if (name !== 'comment') return rich.open(name, attributes);
      return () => {
        lines.blockBreak();
        lines.words(`Comment on ${attributes.ref}: ${rich.take()}`);
      };
    },
    text: (text, within) => rich.text(text, within),
  });
}

/** Counted from 0, for a reference such as `AB12`. */
function columnOf(reference: string): number {
  const letters = /^[A-Z]{1,3}/.exec(reference)?.[0] ?? 'A';
  const number = Array.from(letters).reduce(
    (sum, letter) => sum * 26 + letter.charCodeAt(0) - 64,
    0,
  );
  return Math.min(number, COLUMNS_MAX) - 1;
}

class SheetWriter implements XmlHandler {
  private readonly grid: MarkdownGrid;
  private readonly rich = new RichText();
  private formula = '';
  private column = -1;

  constructor(
    private readonly lines: MarkdownLines,
    private readonly strings: SharedStrings,
    private readonly formats: CellFormats,
  ) {
    this.grid = new MarkdownGrid(lines, 0);
  }

  open(name: string, attributes: Attributes): ReturnType<XmlHandler['open']> {
    if (name === 'extLst') return 'skip';
    if (name === 'dimension')
      this.grid.width = columnOf(attributes.ref?.split(':').at(-1) ?? '') + 1;
    if (name === 'c') return this.openCell(attributes);
    if (name === 'f') this.formula = '=';
    if (name !== 'row') return this.rich.open(name, attributes);
    this.column = -1;
    return this.grid.row();
  }

  text(text: string, within: string): void {
    if (within === 'f' && this.formula.length < CELL_LENGTH_MAX) this.formula += text;
    this.rich.text(text, within);
  }

  /** Empty cells are not stored, so each cell says where it is. */
  private openCell({ r: reference, t: type, s: style }: Attributes): End {
    this.column = reference ? columnOf(reference) : Math.min(this.column + 1, COLUMNS_MAX);
    this.formula = '';
    return () => {
      const text = this.shown(this.rich.take(), type, Number(style ?? 0));
      if (text === '') return;
      this.grid.skipTo(this.column);
      const end = this.grid.cell();
      this.lines.words(this.formats.isStruck(Number(style ?? 0)) ? STRUCK.join(text) : text);
      end();
    };
  }

  private shown(stored: string, type = 'n', style: number): string {
    // A file that a program wrote has formulas that nothing has calculated yet.
    if (stored === '') return type === 'n' ? this.formula : '';
    if (type === 's') return this.strings.at(Number(stored));
    if (type === 'b') return isOn(stored) ? 'TRUE' : 'FALSE';
    return type === 'n' ? this.formats.number(stored, style) : stored;
  }
}
