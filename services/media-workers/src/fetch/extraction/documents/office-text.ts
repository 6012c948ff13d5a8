import { MarkdownGrid } from '../markdown-grid.ts';
import {
  type End,
  LOWERED,
  type MarkdownLines,
  type Marks,
  RAISED,
  STRUCK,
  together,
} from '../markdown-lines.ts';
import type { Attributes, Relation, XmlHandler } from './office-archive.ts';
import { OfficeEquations } from './office-equations.ts';
import { SlideNumbers } from './slide-numbers.ts';
import { type Format, readFormat, type WordStyles } from './word-styles.ts';

const HEADING_LEVELS = 6;

/** Second copies, formats as they were before a change, and what Word moved elsewhere. */
const SKIPPED =
  /^(Fallback|moveFrom|[a-z]+PrChange|tblGridChange|tabs|rt|lstStyle|endParaRPr|ctrlPr)$/;

const CHARACTERS = new Map([
  ['tab', ' '],
  ['ptab', ' '],
  ['noBreakHyphen', '-'],
]);
const NOTE_PREFIXES = new Map([
  ['footnote', ''],
  ['endnote', 'end-'],
  ['comment', 'comment-'],
]);

type Opened = ReturnType<XmlHandler['open']>;

/** Writes the paragraphs and tables of Word and PowerPoint, whose names are nearly the same. */
export class OfficeText implements XmlHandler {
  /** Pictures, charts and embedded files, which hold no text to read. */
  pictureCount = 0;
  hasText = false;
  /** Text boxes, tracked deletions or hidden text. */
  hasAsides = false;
  private paragraph: Format & { isBegun?: boolean; end?: End } = {};
  private run: Format = {};
  private format?: Format;
  private marks: { key: string; end?: End } = { key: '' };
  private grid?: MarkdownGrid;
  private cell?: { span: number; end?: End };
  private slideNumbers = new SlideNumbers();
  private deletions = 0;
  private readonly equations = new OfficeEquations(
    (marks) => this.within(marks),
    (text) => this.lines.words(text),
  );

  constructor(
    private readonly lines: MarkdownLines,
    private readonly styles: WordStyles,
    private readonly relations: Map<string, Relation>,
  ) {}

  open(name: string, attributes: Attributes): Opened {
    if (SKIPPED.test(name)) return 'skip';
    if (name === 'pPr' || name === 'rPr') return this.openFormat(name, attributes);
    if (this.format) return readFormat(this.format, name, attributes);
    if (name === 'txBody') this.slideNumbers = new SlideNumbers();
    if (name === 'p') return this.openParagraph();
    if (name === 'fld' && attributes.type === 'slidenum') return 'skip';
    if (name === 'r' || name === 'fld') this.run = {};
    if (name === 'br' || name === 'cr') this.lines.lineBreak();
    if (/^(pic|chart|imagedata|altChunk|oleObj)$/.test(name)) this.pictureCount += 1;
    if (CHARACTERS.has(name)) this.text(CHARACTERS.get(name) ?? '', 't');
    if (name === 'txbxContent' || name === 'del') this.hasAsides = true;
    if (name === 'del') {
      this.deletions += 1;
      return () => (this.deletions -= 1);
    }
    if (name === 'hyperlink') return this.openLink(attributes);
    return (
      this.openNote(name, attributes) ??
      this.openTable(name, attributes) ??
      this.equations.open(name, attributes)
    );
  }

  text(text: string, within: string): void {
    if (within !== 't' && within !== 'delText') return;
    const { isStruck, isHidden, alignment } = this.styles.resolve(this.run);
    this.hasAsides ||= isHidden === true;
    if (isHidden) return;
    this.hasText = true;
    this.beginParagraph();
    const shift =
      alignment === 'superscript' ? [RAISED] : alignment === 'subscript' ? [LOWERED] : [];
    this.setMarks(isStruck || this.deletions > 0 ? [STRUCK, ...shift] : shift);
    this.lines.words(text);
  }

  /** Neighbouring runs that look alike share their marks. */
  private setMarks(marks: Marks[]): void {
    const key = marks.join();
    if (key === this.marks.key) return;
    this.marks.end?.();
    this.marks = { key, end: together(...marks.map((pair) => this.lines.mark(pair))) };
  }

  private within(marks: Marks): End {
    this.beginParagraph();
    this.setMarks([]);
    return together(this.lines.mark(marks), () => this.setMarks([]));
  }

  private openFormat(name: string, { strike, baseline, lvl }: Attributes): Opened {
    // The format of a paragraph's own end mark says nothing of its text.
    if (this.format) return 'skip';
    const format = name === 'pPr' ? this.paragraph : this.run;
    if (strike) format.isStruck = strike !== 'noStrike';
    const rise = Number.parseInt(baseline ?? '', 10);
    if (rise) format.alignment = rise > 0 ? 'superscript' : 'subscript';
    if (lvl) format.listLevel = Math.min(Number(lvl) || 0, HEADING_LEVELS);
    this.format = format;
    return () => (this.format = undefined);
  }

  private openParagraph(): End {
    const outer = this.paragraph;
    this.beginCell();
    this.setMarks([]);
    this.paragraph = {};
    return together(this.lines.block(), () => {
      this.setMarks([]);
      // An empty paragraph still takes its number.
      if (!this.paragraph.isBegun) this.styles.nextMarker(this.styles.resolve(this.paragraph));
      this.paragraph.end?.();
      this.paragraph = outer;
    });
  }

  private beginParagraph(): void {
    const { paragraph, lines } = this;
    if (paragraph.isBegun) return;
    paragraph.isBegun = true;
    const format = this.styles.resolve(paragraph);
    const { outlineLevel = HEADING_LEVELS, listLevel = 0 } = format;
    const isHeading = outlineLevel >= 0 && outlineLevel < HEADING_LEVELS;
    const margin = isHeading
      ? `${'#'.repeat(outlineLevel + 1)} `
      : '  '.repeat(Math.max(0, listLevel));
    paragraph.end = lines.indent(margin);
    const marker = this.slideNumbers.next(format) || this.styles.nextMarker(format);
    if (marker) lines.words(`${marker} `);
  }

  private openLink({ rid = '' }: Attributes): Opened {
    const url = this.relations.get(rid)?.target ?? '';
    return /^(https?|mailto):/.test(url) ? this.within(['[', `](${url})`]) : undefined;
  }

  private openNote(name: string, { id, type = 'normal' }: Attributes): Opened {
    const prefix = NOTE_PREFIXES.get(name.replace(/Reference$/, ''));
    if (prefix === undefined) return undefined;
    if (type !== 'normal') return 'skip';
    const label = `[^${prefix}${id}]`;
    if (NOTE_PREFIXES.has(name)) return this.lines.indent(`${label}: `, '  ');
    this.beginParagraph();
    this.setMarks([]);
    this.lines.words(label);
    return 'skip';
  }

  private openTable(name: string, { val }: Attributes): Opened {
    const { lines, grid, cell } = this;
    if (name === 'tbl') {
      this.beginCell();
      this.grid = lines.isFlat ? undefined : new MarkdownGrid(lines, 0);
      this.cell = undefined;
      return together(lines.block(), () => ([this.grid, this.cell] = [grid, cell]));
    }
    // A table within a cell has one line, on which its cells and rows must still stay apart.
    if (!grid)
      return name === 'tc' || name === 'tr'
        ? () => lines.words(name === 'tc' ? ' ¦' : '; ')
        : undefined;
    if (name === 'gridCol') grid.width += 1;
    if (name === 'gridBefore') grid.skipTo(Math.min(Number(val), grid.width));
    if (name === 'gridSpan' && cell) cell.span = Number(val) || 1;
    if (name === 'tr') return grid.row();
    if (name !== 'tc') return undefined;
    this.cell = { span: 1 };
    return () => {
      this.beginCell();
      this.cell?.end?.();
      this.cell = undefined;
    };
  }

  /** Only after its properties, which say how far it spans. */
  private beginCell(): void {
    if (this.cell) this.cell.end ??= this.grid?.cell(this.cell.span);
  }
}
