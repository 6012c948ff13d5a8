import { isJsonObject, type JsonObject } from '#contracts';
import type { Path } from './path.ts';
import { branchOf, childNode, installationNode, type SchemaNode } from './schema-node.ts';

/** A value with its schema, so that maps and named lists can be walked alike. */
export interface Tree {
  value: unknown;
  node: SchemaNode;
}

export const treeOf = (document: JsonObject): Tree => ({
  value: document,
  node: installationNode(),
});

export function itemName(item: unknown, fields: string[]): string | undefined {
  if (typeof item === 'string') return item;
  const parts = fields.map((field) => (isJsonObject(item) ? item[field] : undefined));
  return parts.every((part) => typeof part === 'string') ? parts.join('->') : undefined;
}

export function childrenOf({ value, node: union }: Tree): Map<string, Tree> {
  const node = branchOf(union, value);
  const children = new Map<string, Tree>();
  if (typeof value !== 'object' || value === null) return children;
  for (const [key, child] of Object.entries(value)) {
    const name = (node.keyed_by && itemName(child, node.keyed_by)) ?? key;
    children.set(name, { value: child, node: childNode(node, key) ?? {} });
  }
  return children;
}

/** A list or an object, whichever the tree is. Undefined children are left out. */
export function assemble({ value, node }: Tree, children: Iterable<[string, unknown]>): unknown {
  const present = [...children].filter(([, child]) => child !== undefined);
  const isList = value === undefined ? node.type === 'array' : Array.isArray(value);
  return isList ? present.map(([, child]) => child) : Object.fromEntries(present);
}

export function mapChildren(tree: Tree, map: (child: Tree, key: string) => unknown): unknown {
  if (typeof tree.value !== 'object' || tree.value === null) return tree.value;
  return assemble(
    tree,
    [...childrenOf(tree)].map(([key, child]) => [key, map(child, key)]),
  );
}

/** Scalars, lists of plain values, secrets and free-form JSON are replaced, never merged. */
export function isWhole({ value, node }: Tree): boolean {
  if (node.whole || node.secret_entry) return true;
  return Array.isArray(value) ? !node.keyed_by : !isJsonObject(value);
}

export function treeAt(tree: Tree, path: Path): Tree | undefined {
  let found: Tree | undefined = tree;
  for (const key of path) found &&= childrenOf(found).get(key);
  return found;
}

export const valueAt = (document: JsonObject, path: Path): unknown =>
  treeAt(treeOf(document), path)?.value;

export function namesAt(document: JsonObject, path: Path): string[] {
  const tree = treeAt(treeOf(document), path);
  return tree ? [...childrenOf(tree).keys()] : [];
}

/** A copy with the value at the path, or without the path when the value is undefined. */
export const withValue = (document: JsonObject, path: Path, value: unknown): JsonObject =>
  replace(treeOf(document), path, value) as JsonObject;

function replace(tree: Tree, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const children = childrenOf(tree);
  if (value === undefined && !children.has(key)) return tree.value;
  const child = children.get(key) ?? { value: undefined, node: childNode(tree.node, key) ?? {} };
  const values = new Map([...children].map(([name, each]) => [name, each.value]));
  return assemble(tree, values.set(key, replace(child, rest, value)));
}

export function* walk(tree: Tree, path: Path = []): Generator<[Path, Tree]> {
  yield [path, tree];
  for (const [key, child] of childrenOf(tree)) yield* walk(child, [...path, key]);
}
