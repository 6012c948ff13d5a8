import { type End, type MarkdownLines, together } from './markdown-lines.ts';

const PADDED_COLUMNS_MAX = 50;
/** As in browsers. */
const SPANNED_COLUMNS_MAX = 1_000;

/** A table, written a cell at a time. A cell that spans leaves empty ones beside and below it. */
export class MarkdownGrid {
  private readonly coveredUntilRow: number[] = [];
  private rowIndex = 0;
  private column = 0;
  private hasHeader = false;

  /** Shorter rows are padded to `width`. A `plain` table has tabs for bars. */
  constructor(
    private readonly lines: MarkdownLines,
    public width: number,
    private readonly plain = false,
  ) {}

  skipRow(): void {
    this.rowIndex += 1;
  }

  row(): End {
    this.column = 0;
    return () => {
      this.rowIndex += 1;
      if (this.column === 0) return;
      if (!this.plain) this.closeRow();
      this.lines.lineBreak();
    };
  }

  cell(columns = 1, rows = 1): End {
    while ((this.coveredUntilRow[this.column] ?? 0) > this.rowIndex) this.openCell();
    const end = this.column + Math.max(1, Math.min(columns, SPANNED_COLUMNS_MAX - this.column));
    for (let at = this.column; rows > 1 && at < Math.min(end, SPANNED_COLUMNS_MAX); at += 1) {
      this.coveredUntilRow[at] = this.rowIndex + rows;
    }
    this.openCell();
    const flat = this.lines.within('flat');
    return together(
      () => this.skipTo(end),
      flat,
      this.plain ? () => {} : this.lines.within('cell'),
    );
  }

  /** Leaves the cells before this column, counted from 0, empty. */
  skipTo(column: number): void {
    while (this.column < column) this.openCell();
  }

  private openCell(): void {
    const isFirst = this.column === 0;
    if (this.plain) this.lines.rule(isFirst ? '' : '\t');
    else this.lines.rule(isFirst ? '| ' : ' | ');
    this.column += 1;
  }

  private closeRow(): void {
    this.skipTo(Math.min(this.width, this.hasHeader ? PADDED_COLUMNS_MAX : SPANNED_COLUMNS_MAX));
    this.lines.rule(' |');
    if (this.hasHeader) return;
    this.hasHeader = true;
    this.lines.lineBreak();
    this.lines.rule('|');
    for (let column = 0; column < this.column; column += 1) this.lines.rule(' --- |');
  }
}
