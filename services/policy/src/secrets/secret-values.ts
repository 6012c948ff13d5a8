import { secretsOf, type Path, type Problem, type UserCredential } from '#config';
import type { JsonObject } from '#contracts';
import { looksLikeCredential, VALUE_LENGTH_MIN } from '#scrubber';

/** What a user's credential may hold besides secrets: who the user is, and where to go. */
const PLAIN_NAME =
  /(^|[_-])(USER|USERNAME|LOGIN|NAME|EMAIL|ID|ACCOUNT|ORG|TEAM|PROJECT|PROFILE|NAMESPACE|REGION|HOST|PORT|URL)$/i;

export const TOO_SHORT = `is under ${VALUE_LENGTH_MIN} characters, too short to be scrubbed from results`;

/** A server that echoes a token leaves off the scheme before it and the line end after it. */
const bare = (value: string): string => value.trim().replace(/^(Bearer|Basic|Token) +/i, '');

export const isScrubbable = (value: string): boolean => bare(value).length >= VALUE_LENGTH_MIN;

/** What results must not show of a document: all but its entries of kind `value`. */
export const scrubValuesOf = (document: JsonObject): string[] =>
  secretsOf(document).flatMap(({ value, visible }) => (visible ? [] : [bare(value)]));

export const scrubValuesOfCredential = (credential: UserCredential): string[] =>
  secretsIn(credential).map(({ value }) => bare(value));

export const unscrubbableIn = (credential: UserCredential): Problem[] =>
  secretsIn(credential)
    .filter(({ value }) => !isScrubbable(value))
    .map(({ path }) => ({ path: ['credential', ...path], message: TOO_SHORT }));

function secretsIn(credential: UserCredential): { path: Path; value: string }[] {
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
