import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '#contracts';
import type { Path } from './path.ts';
import { assemble, childrenOf, isWhole, mapChildren, treeOf, type Tree } from './tree.ts';

export interface Difference {
  path: Path;
  action: 'added' | 'changed' | 'removed';
}

/** What `next` names is set, and what it leaves out stays. */
export const merge = (base: JsonObject, next: JsonObject): JsonObject =>
  mergeTrees(treeOf(base), treeOf(next)) as JsonObject;

function mergeTrees(base: Tree | undefined, next: Tree): unknown {
  if (base === undefined || isWhole(base) || isWhole(next)) return next.value;
  const before = childrenOf(base);
  const values = new Map([...before].map(([key, child]) => [key, child.value]));
  for (const [key, child] of childrenOf(next)) values.set(key, mergeTrees(before.get(key), child));
  return assemble(next, values);
}

export const diff = (before: JsonObject, after: JsonObject): Difference[] => [
  ...diffTrees(treeOf(before), treeOf(after), []),
];

function* diffTrees(before: Tree, after: Tree, path: Path): Generator<Difference> {
  if (same(before.value, after.value)) return;
  if (isWhole(before) || isWhole(after)) return yield { path, action: 'changed' };
  const [earlier, later] = [childrenOf(before), childrenOf(after)];
  if (Array.isArray(after.value) && isReordered(earlier, later)) {
    return yield { path, action: 'changed' };
  }
  for (const key of new Set([...earlier.keys(), ...later.keys()])) {
    const from = earlier.get(key) ?? emptySection(later.get(key));
    const to = later.get(key) ?? emptySection(earlier.get(key));
    if (from && to) yield* diffTrees(from, to, [...path, key]);
    else yield { path: [...path, key], action: to ? 'added' : 'removed' };
  }
}

/** A missing section is compared as an empty one, so that a difference names what is inside. */
function emptySection(other: Tree | undefined): Tree | undefined {
  if (other === undefined || other.node.default === undefined || isWhole(other)) return undefined;
  return { node: other.node, value: Array.isArray(other.value) ? [] : {} };
}

function isReordered(earlier: Map<string, Tree>, later: Map<string, Tree>): boolean {
  const shared = (one: Map<string, Tree>, other: Map<string, Tree>): string[] =>
    [...one.keys()].filter((key) => other.has(key));
  return !isDeepStrictEqual(shared(earlier, later), shared(later, earlier));
}

/** Equal as JSON. Prototypes do not count: documents come from several parsers. */
export function same(one: unknown, other: unknown): boolean {
  if (typeof one !== 'object' || typeof other !== 'object' || !one || !other) return one === other;
  if (one === other) return true;
  const others = new Map(Object.entries(other));
  const entries = Object.entries(one);
  if (Array.isArray(one) !== Array.isArray(other) || entries.length !== others.size) return false;
  return entries.every(([key, value]) => same(value, others.get(key)));
}

/** Drops empty sections, so that two ways to say nothing are stored alike. */
export const tidy = (document: JsonObject): JsonObject => tidyTree(treeOf(document)) as JsonObject;

function tidyTree(tree: Tree): unknown {
  return mapChildren(tree, (child) => {
    const value = tidyTree(child);
    return isEmpty(value) && isEmpty(child.node.default) ? undefined : value;
  });
}

const isEmpty = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && Object.keys(value).length === 0;
