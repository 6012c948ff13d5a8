import { secretsOf, type Path, type Problem, type UserCredential } from '#config';
import type { JsonObject } from '#contracts';
import { isWorthRegistering, looksLikeCredential, VALUE_LENGTH_MIN } from '#scrubber';

type Placed = { path: Path; value: string };

/** What a user's credential may hold besides secrets: who the user is, and where to go. */
const PLAIN_NAME =
  /(^|[_-])(USER|USERNAME|LOGIN|NAME|EMAIL|ID|ACCOUNT|ORG|TEAM|PROJECT|PROFILE|NAMESPACE|REGION|HOST|PORT|URL)$/i;

export const TOO_SHORT = `is under ${VALUE_LENGTH_MIN} characters, too short to be told from ordinary text in results`;

/** A server that echoes a token leaves off the scheme before it and the line end after it. */
export const bare = (value: string): string => value.trim().replace(/^(Bearer|Basic|Token) +/i, '');

export const isScrubbable = (value: string): boolean => bare(value).length >= VALUE_LENGTH_MIN;

/** What results must not show of a document: all but its entries of kind `value`. */
export const scrubValuesOf = (document: JsonObject): string[] =>
  scrubValuesIn(secretsOf(document).filter(({ visible }) => !visible));

export const scrubValuesOfCredential = (credential: UserCredential): string[] =>
  scrubValuesIn(secretsIn(credential));

export const unscrubbableIn = (credential: UserCredential): Problem[] =>
  secretsIn(credential)
    .filter(({ value }) => !isScrubbable(value))
    .map(({ path }) => ({ path: ['credential', ...path], message: TOO_SHORT }));

export const isEntry = (path: Path): boolean => ['env', 'headers'].includes(path.at(-2) ?? '');

const scrubValuesIn = (secrets: Placed[]): string[] =>
  secrets
    .filter(({ path, value }) => !isEntry(path) || isWorthRegistering(path.at(-1) ?? '', value))
    .map(({ value }) => bare(value));

function secretsIn(credential: UserCredential): Placed[] {
  const own = (['token', 'key'] as const).flatMap((field) => {
    const value = credential[field];
    return value === undefined ? [] : [{ path: [field], value }];
  });
  const named = (['env', 'headers'] as const).flatMap((section) =>
    Object.entries(credential[section])
      .filter(([name, value]) => !PLAIN_NAME.test(name) || looksLikeCredential(name, value))
      .map(([name, value]) => ({ path: [section, name], value })),
  );
  return [...own, ...named];
}
