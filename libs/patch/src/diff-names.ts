export const NO_FILE = '/dev/null';

const ESCAPES: Record<string, string> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};
const QUOTED = /^"((?:[^"\\]|\\.)*)"/;

/** Git quotes an unusual name as C does, byte by byte. `diff` puts a tab and a time after it. */
export function nameIn(field: string): string {
  const quoted = QUOTED.exec(field)?.[1];
  if (quoted === undefined) return field.split('\t')[0]?.trimEnd() ?? '';
  const bytes = Buffer.from(quoted)
    .toString('latin1')
    .replace(/\\([0-7]{3}|.)/g, (_escape, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}

/** The file that follows `diff --git`. Unless it is renamed, both names are equally long. */
export function nameInGitHeader(names: string): string | undefined {
  const middle = (names.length - 1) / 2;
  if (names[middle] !== ' ') return undefined;
  return commonName(nameIn(names.slice(0, middle)), nameIn(names.slice(middle + 1)));
}

const withoutPrefix = (name: string): string => name.slice(name.indexOf('/') + 1);

function commonName(old: string, next: string): string | undefined {
  if (old === next) return next;
  return withoutPrefix(old) === withoutPrefix(next) ? withoutPrefix(next) : undefined;
}

/** The file that `---` and `+++` mean. Of `app.js.orig` and `app.js` it is the second. */
export function nameInPair(old: string, next: string): string {
  if (next === NO_FILE) return old.replace(/^a\//, '');
  if (old === NO_FILE) return next.replace(/^b\//, '');
  return commonName(old, next) ?? (old.startsWith('a/') ? next.replace(/^b\//, '') : next);
}
