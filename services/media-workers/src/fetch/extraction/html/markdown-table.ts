import { attribute, childrenOf, type Element, find, named, oneLine, textOf } from './nodes.ts';

const CELL_LENGTH_MAX = 1_500;

export const isCell = named('td th');
const isLayout = named('table h1 h2 h3');
const isCode = named('pre');
const isHeader = named('th');
const isPicture = named('img input');

const rowsOf = (table: Element): Element[] =>
  childrenOf(table)
    .flatMap((child) => (child.tagName === 'tr' ? [child] : childrenOf(child)))
    .filter(({ tagName }) => tagName === 'tr');

/** Old pages lay themselves out with tables, whose cells hold whole articles. */
export function isDataTable(table: Element): boolean {
  if (attribute(table, 'role') === 'presentation') return false;
  if (find(table, isLayout) ?? find(table, isCode)) return false;
  const rows = rowsOf(table).map(childrenOf);
  const holdsProse = (cell: Element): boolean => oneLine(textOf(cell)).length > CELL_LENGTH_MAX;
  if (rows.length < 2 || !rows.some((cells) => cells.length > 1)) return false;
  return rows[0]?.every(isHeader) === true || !rows.some((cells) => cells.some(holdsProse));
}

export const spanOf = (cell: Element, name: 'colspan' | 'rowspan'): number =>
  Math.max(1, Number.parseInt(attribute(cell, name) ?? '', 10) || 1);

/** A lone cell that spans is a title, and often claims more columns than there are. */
export const widthOf = (table: Element): number =>
  rowsOf(table)
    .map(childrenOf)
    .filter((cells) => cells.length > 1)
    .map((cells) => cells.reduce((sum, cell) => sum + spanOf(cell, 'colspan'), 0))
    .reduce((widest, width) => Math.max(widest, width), 0);

export const isEmptyRow = (row: Element): boolean =>
  textOf(row).trim() === '' && !find(row, isPicture);
