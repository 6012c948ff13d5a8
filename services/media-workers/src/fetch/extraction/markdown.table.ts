import type { DomElement } from './dom.types.ts';
import { inlineChildren, oneLine, type Style } from './markdown.inline.ts';

const COLUMNS_MAX = 50;
const CELL_LENGTH_MAX = 1_500;

const rowsOf = (table: DomElement): DomElement[] =>
  table.children
    .flatMap((child) => (child.localName === 'tr' ? [child] : child.children))
    .filter(({ localName }) => localName === 'tr');

/** Old pages lay themselves out with tables, whose cells hold whole articles. */
export function isDataTable(table: DomElement): boolean {
  if (table.getAttribute('role') === 'presentation') return false;
  if (table.querySelector('table, pre, h1, h2, h3')) return false;
  const rows = rowsOf(table);
  const holdsProse = (cell: DomElement): boolean =>
    oneLine(cell.textContent ?? '').length > CELL_LENGTH_MAX;
  return (
    rows.length > 1 &&
    rows.some((row) => row.children.length > 1) &&
    !rows.some((row) => row.children.some(holdsProse))
  );
}

export function tableBlocks(table: DomElement, style: Style): string[] {
  const caption = table.children.find(({ localName }) => localName === 'caption');
  const title = caption ? oneLine(inlineChildren(caption, style)) : '';
  const grid = gridOf(table, style).filter((cells) => cells.some(Boolean));
  if (style.plain) return [title, grid.map((cells) => cells.join('\t')).join('\n')];

  const width = grid.reduce((widest, cells) => Math.max(widest, cells.length), 0);
  const line = (cells: string[], length: number): string => {
    const padded = Array.from({ length }, (_, column) => cells[column] ?? '');
    return `| ${padded.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  };
  const [header, ...body] = grid;
  if (!header) return [title];
  const rows = body.map((cells) =>
    line(cells, Math.max(cells.length, Math.min(width, COLUMNS_MAX))),
  );
  return [title, [line(header, width), `|${' --- |'.repeat(width)}`, ...rows].join('\n')];
}

/** A cell that spans leaves empty ones beside and below it, so that columns stay in line. */
function gridOf(table: DomElement, style: Style): string[][] {
  const coveredUntilRow: number[] = [];
  return rowsOf(table).map((row, rowIndex) => {
    const cells: string[] = [];
    for (const cell of row.children) {
      while ((coveredUntilRow[cells.length] ?? 0) > rowIndex) cells.push('');
      const columns = Math.min(spanOf(cell, 'colspan'), Math.max(1, COLUMNS_MAX - cells.length));
      for (let column = 0; column < columns; column += 1) {
        if (cells.length < COLUMNS_MAX) {
          coveredUntilRow[cells.length] = rowIndex + spanOf(cell, 'rowspan');
        }
        cells.push(column === 0 ? oneLine(inlineChildren(cell, style)) : '');
      }
    }
    return cells;
  });
}

const spanOf = (cell: DomElement, name: string): number =>
  Math.max(1, Number.parseInt(cell.getAttribute(name) ?? '', 10) || 1);
