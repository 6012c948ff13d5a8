import { childrenOf, OPEN_WHEN_EMPTY, type Path, type Problem, treeOf } from '#config';
import { isJsonObject, type JsonObject } from '#contracts';

export const EMPTIED =
  'has lost its last entry, and an empty list limits nothing. Give it an entry, or leave it out ' +
  'if that is what you mean';

type Tree = ReturnType<typeof treeOf>;

/** Finds the allow lists that a change would turn into "everything" by emptying them. */
export const emptiedLists = (stored: JsonObject, proposed: JsonObject): Problem[] => [
  ...emptiedIn(treeOf(stored), treeOf(proposed), []),
];

function* emptiedIn(stored: Tree, proposed: Tree, path: Path): Generator<Problem> {
  if (stored.value === proposed.value) return;
  const earlier = childrenOf(stored);
  for (const [key, child] of childrenOf(proposed)) {
    const before = earlier.get(key);
    if (!before) continue;
    const isEmptied = lengthOf(before) > 0 && lengthOf(child) === 0;
    if (isEmptied && opensWhenEmpty([...path, key], proposed.value)) {
      yield { path: [...path, key], message: EMPTIED };
    }
    yield* emptiedIn(before, child, [...path, key]);
  }
}

const lengthOf = ({ value }: Tree): number => (Array.isArray(value) ? value.length : -1);

/** A sandbox's and a CLI's `allowed_domains` are shut when empty, and so is one with a `policy`. */
function opensWhenEmpty(path: Path, parent: unknown): boolean {
  const [owner, key = ''] = path.slice(-2);
  if (key !== 'allowed_domains') return OPEN_WHEN_EMPTY.includes(key);
  return owner === 'web_fetch' && isJsonObject(parent) && parent.policy === undefined;
}
