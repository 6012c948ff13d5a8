import type { ErrorObject } from 'ajv';
import { isJsonObject, type JsonObject, parseExactJson } from '#contracts';

const NUMBER = /^\s*-?\d+(\.\d+)?([eE][+-]?\d+)?\s*$/;

export function parseIfJson(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return text;
  }
}

export const pathOf = ({ instancePath }: ErrorObject): string[] =>
  instancePath
    .split('/')
    .slice(1)
    .map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));

/**
 * Mends, in place, the mistakes that have only one reading: null for a value that is left out, and
 * a value spelled as another type. Returns whether it changed anything.
 */
export function repair(args: JsonObject, errors: ErrorObject[]): boolean {
  const mended = new Set<string>();
  for (const error of errors) {
    const path = pathOf(error);
    const key =
      error.keyword === 'additionalProperties' ? error.params.additionalProperty : path.pop();
    const parent = path.reduce<unknown>((at, part) => (at as JsonObject | undefined)?.[part], args);
    const place = JSON.stringify([...path, key]);
    if (key === undefined || mended.has(place) || typeof parent !== 'object' || !parent) continue;
    if (mend(parent as JsonObject, key, error)) mended.add(place);
  }
  return mended.size > 0;
}

/** The places of the nulls that a repair would drop. */
export const nullsIn = (errors: ErrorObject[]): Set<string> =>
  new Set(errors.filter(({ data }) => data === null).map((it) => JSON.stringify(pathOf(it))));

/** Null for an argument that cannot be left out was meant as null. */
export function restoreRequired(nulls: Set<string>, errors: ErrorObject[]): void {
  for (const error of errors) {
    const key = error.params.missingProperty as string;
    if (error.keyword === 'required' && nulls.has(JSON.stringify([...pathOf(error), key]))) {
      (error.data as JsonObject)[key] = null;
    }
  }
}

function mend(parent: JsonObject, key: string, error: ErrorObject): boolean {
  if (!Object.hasOwn(parent, key)) return false;
  const value = parent[key];
  if (value === null) return !Array.isArray(parent) && delete parent[key];
  if (error.keyword !== 'type') return false;
  for (const type of [error.params.type as string | string[]].flat()) {
    const isPairs = type === 'object' && Array.isArray(value) && error.parentSchema?.propertyNames;
    const converted = isPairs ? fromPairs(value) : convert(value, type);
    if (converted === undefined) continue;
    parent[key] = converted;
    return true;
  }
  return false;
}

const isExactInteger = (value: unknown): value is number | bigint =>
  typeof value === 'bigint' || Number.isSafeInteger(value);

/** Models are shown a map as a list of `name` and `value`. A name that repeats has two readings. */
function fromPairs(list: unknown[]): JsonObject | undefined {
  const pairs = list
    .filter(isJsonObject)
    .filter((it) => typeof it.name === 'string' && Object.keys(it).sort().join() === 'name,value');
  const map = Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return Object.keys(map).length === list.length ? map : undefined;
}

function convert(value: unknown, type: string): unknown {
  if (type === 'string') return isExactInteger(value) ? String(value) : undefined;
  if (typeof value !== 'string') return undefined;
  const parsed = parseIfJson(type === 'boolean' ? value.toLowerCase() : value);
  const fits: Record<string, boolean> = {
    integer: NUMBER.test(value) && isExactInteger(parsed),
    number:
      NUMBER.test(value) &&
      (isExactInteger(parsed) || Math.abs(Number(parsed)) <= Number.MAX_SAFE_INTEGER),
    boolean: typeof parsed === 'boolean',
    array: Array.isArray(parsed),
    object: isJsonObject(parsed),
  };
  return fits[type] ? parsed : undefined;
}
