import { isJsonObject, type JsonObject } from '#contracts';
import { same } from './merge.ts';
import { assemble, childrenOf, treeOf, type Tree } from './tree.ts';

/** A program's arguments mean something only as a whole and in order. */
const SEQUENCE = 'args';
/** With no item left, these would allow everything. The schema refuses other empty allow lists. */
export const OPEN_WHEN_EMPTY = ['allowed_domains', 'agent_ids', 'subcommands', 'providers'];
/** The schema gives these no default, but one that is left out is no reason to lose its items. */
const DENYING_LISTS = ['blocked_domains', 'deny_args', 'deny_verbose'];

interface Sides {
  earlier?: Tree;
  later: Tree;
  stored?: Tree;
}

/**
 * Makes in `stored` the edits that turned `earlier` into `later`, and leaves its other differences
 * alone. What `later` no longer names goes only with `prune`, or from a value that is given whole.
 */
export function carryOver(
  { earlier, later, stored }: Record<keyof Sides, JsonObject>,
  prune: boolean,
): JsonObject {
  const sides = { earlier: treeOf(earlier), later: treeOf(later), stored: treeOf(stored) };
  return carry(sides, prune, '') as JsonObject;
}

function carry(sides: Sides, prune: boolean, key: string): unknown {
  const { later, earlier = blankOf(later, key), stored = blankOf(later, key) } = sides;
  if (earlier && same(earlier.value, later.value)) {
    return (sides.earlier ? sides.stored : (sides.stored ?? later))?.value;
  }
  // An item that was removed comes back whole: its edited part alone could lack its restrictions.
  if (!stored || later.node.secret_entry || !isSameKind(stored.value, later.value)) {
    return later.value;
  }
  if (Array.isArray(later.value) && !later.node.keyed_by) {
    const isEdit = earlier !== undefined && key !== SEQUENCE;
    return isEdit ? carryItems(key, earlier, later, stored) : later.value;
  }
  if (later.node.whole && !earlier) return later.value;
  const drops = prune || later.node.whole === true;
  if (drops && same(earlier?.value, stored.value)) return later.value;

  const [before, after] = [earlier ? childrenOf(earlier) : new Map(), childrenOf(later)];
  const current = childrenOf(stored);
  const values = new Map([...current].map(([name, child]) => [name, child.value]));
  for (const [name, child] of after) {
    const inner = { earlier: before.get(name), later: child, stored: current.get(name) };
    values.set(name, carry(inner, drops, name));
  }
  for (const [name, child] of drops ? before : []) {
    if (after.has(name)) continue;
    const [blank, held] = [blankOf(child, name), current.get(name)];
    const left = blank && carry({ earlier: child, later: blank, stored: held }, true, name);
    values.set(name, needsAnItem(name) && same(left, []) ? undefined : left);
  }
  return assemble(later, values);
}

function carryItems(key: string, ...trees: [Tree, Tree, Tree]): unknown[] {
  const [earlier = [], later = [], stored = []] = trees.map(({ value }): unknown[] =>
    Array.isArray(value) ? value : [],
  );
  const isIn = (list: unknown[], item: unknown): boolean => list.some((each) => same(each, item));
  const items = [
    ...later.filter((item) => isIn(stored, item) || !isIn(earlier, item)),
    ...stored.filter((item) => !isIn(earlier, item) && !isIn(later, item)),
  ];
  const countMin = needsAnItem(key) ? 1 : (trees[1].node.minItems ?? 0);
  return items.length < countMin ? later : items;
}

/** An empty deny_args would switch off its preset's. */
const needsAnItem = (key: string): boolean =>
  OPEN_WHEN_EMPTY.includes(key) || DENYING_LISTS.includes(key);

/** A section that is left out counts as an empty one. */
function blankOf({ node }: Tree, key: string): Tree | undefined {
  const value = DENYING_LISTS.includes(key) ? [] : node.default;
  return same(value, {}) || same(value, []) ? { node, value } : undefined;
}

const isSameKind = (one: unknown, other: unknown): boolean =>
  Array.isArray(one) ? Array.isArray(other) : isJsonObject(one) && isJsonObject(other);
