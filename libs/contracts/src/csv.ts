import { stringifyJson } from '#wire';

/** A spreadsheet runs a cell that starts so, even after spaces, and even in quotes. */
const FORMULA = /^[\t\r\n]|^[\s\p{Cc}]*[=+\-@＝＋－＠]/u;

function cellOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (typeof value === 'number') return String(value);
  const text = typeof value === 'string' ? value : stringifyJson(value);
  return `"${FORMULA.test(text) ? "'" : ''}${text.replaceAll('"', '""')}"`;
}

export const csvLine = (values: readonly unknown[]): string =>
  `${values.map(cellOf).join(',')}\r\n`;
