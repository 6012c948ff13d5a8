import { type FileChanges, stringifyJson } from '#contracts';

/** Agents write much of what is shown, and must not be able to steer the terminal. */
export const printable = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === '\r' ? '' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export const print = (text: string): void => console.log(printable(text));

export const printJson = (value: unknown): void => console.log(stringifyJson(value, 2));

/** Columns that line up, one row to a line. `empty` is shown when there are no rows. */
export function printTable(header: string[], rows: (string | number)[][], empty: string): void {
  if (rows.length === 0) return print(empty);
  const lines = [header, ...rows].map((row) =>
    row.map((cell) => printable(String(cell)).replace(/\s+/g, ' ')),
  );
  const widths = header.map((_name, column) =>
    Math.max(...lines.map((line) => line[column]?.length ?? 0)),
  );
  for (const line of lines) {
    console.log(
      line
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
  }
}

export function printChanges({ files, count }: FileChanges): void {
  for (const { change, path } of files) print(`${change.padEnd(11)}  ${path.replace(/\s/g, ' ')}`);
  if (count > files.length) print(`and ${count - files.length} more`);
}
