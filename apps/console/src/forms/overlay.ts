import { isObject, type JsonObject, MASK, ownValue } from '../api/values.ts';

/** What tells the items of a list apart. */
const NAMING_KEYS = ['name', 'binary_name', 'id', 'agent_id', 'issuer'];
/** Lists whose order matters. */
const SEQUENCES = ['args', 'provider_order'];

interface Sides<Value = unknown> {
  /** What both began from. */
  base: Value;
  mine: Value;
  theirs: Value;
}

export interface Overlay {
  value: JsonObject;
  /** Where both made a change, and mine stands. */
  clashes: string[];
}

export function same(one: unknown, other: unknown): boolean {
  if (Array.isArray(one) && Array.isArray(other)) {
    return one.length === other.length && one.every((item, index) => same(item, other[index]));
  }
  if (!isObject(one) || !isObject(other)) return one === other;
  return Object.keys({ ...one, ...other }).every((key) =>
    same(ownValue(one, key), ownValue(other, key)),
  );
}

/** Makes my edits again on their version, and leaves their other changes as they are. */
export function overlay(sides: Sides<JsonObject>): Overlay {
  const clashes: string[] = [];
  return { value: mergeKeys(sides, [], clashes), clashes };
}

function merge(sides: Sides, path: string[], clashes: string[]): unknown {
  const { base, mine, theirs } = sides;
  if (same(base, mine)) return theirs;
  // What one side removed is never merged: a grant's edited part alone could lack its limits.
  if (isObject(mine) && isObject(theirs)) {
    return mergeKeys({ base: isObject(base) ? base : {}, mine, theirs }, path, clashes);
  }
  // A mask looks the same whether or not they have replaced the secret behind it.
  if ((same(base, theirs) && base !== MASK) || same(mine, theirs)) return mine;
  if (Array.isArray(mine) && Array.isArray(theirs) && !SEQUENCES.includes(path.at(-1) ?? '')) {
    const lists = { base: Array.isArray(base) ? base : [], mine, theirs };
    const items = mergeItems(lists, path, clashes) ?? [];
    // An allow list that each side took a part of must not end up empty, and so open.
    if (items.length > 0) return items;
  }
  clashes.push(path.join('.'));
  return mine;
}

function mergeKeys(sides: Sides<JsonObject>, path: string[], clashes: string[]): JsonObject {
  const entries = Object.keys({ ...sides.theirs, ...sides.mine }).map((key) => {
    const [base, mine, theirs] = [sides.base, sides.mine, sides.theirs].map((it) =>
      ownValue(it, key),
    );
    return [key, merge({ base, mine, theirs }, [...path, key], clashes)] as const;
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function mergeItems(
  lists: Sides<unknown[]>,
  path: string[],
  clashes: string[],
): unknown[] | undefined {
  const [base, mine, theirs] = [lists.base, lists.mine, lists.theirs].map(byName);
  return base && mine && theirs && Object.values(mergeKeys({ base, mine, theirs }, path, clashes));
}

/** Undefined unless each item has a name of its own. */
function byName(items: unknown[]): JsonObject | undefined {
  const names = items.map((item) =>
    isObject(item) ? NAMING_KEYS.map((key) => item[key]).find(Boolean) : item,
  );
  if (!names.every((name) => typeof name === 'string')) return undefined;
  if (new Set(names).size < items.length) return undefined;
  return Object.fromEntries(names.map((name, index) => [name, items[index]]));
}
