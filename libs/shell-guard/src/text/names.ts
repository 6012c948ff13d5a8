/** Splits a list that is written as one string, which keeps long tables readable. */
export const listOf = (names: string): string[] => names.split(/\s+/).filter(Boolean);

export const setOf = (names: string): ReadonlySet<string> => new Set(listOf(names));

/** A look-up table in which one row may serve several names. */
export function tableOf<Row>(rows: Record<string, Row>): ReadonlyMap<string, Row> {
  const entries = Object.entries(rows).flatMap(([names, row]) =>
    listOf(names).map((name) => [name, row] as const),
  );
  return new Map(entries);
}

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** A program's identity: its base name in lower case, without look-alike or invisible characters. */
export function programName(path: string): string {
  const plain = path.normalize('NFKC').replace(/\p{Cf}/gu, '');
  return baseName(plain).toLowerCase();
}

const VERSIONED = /^(python|pypy|pip|perl|ruby|php|lua|node|bash|ksh|zsh|gem)-?[\d.]+$/;

/** `python3.12` and `python` follow the same rules. */
export const familyOf = (program: string): string => VERSIONED.exec(program)?.[1] ?? program;

export const quoteForShell = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** One pattern that matches wherever any of these does. */
export const eitherOf = (patterns: readonly RegExp[], flags = ''): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), flags);
