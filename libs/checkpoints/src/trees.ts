import type { ChangedFile, FileChanges } from '#contracts';

import { type Entry, folderEntry, isFolder, isSame, joined, reasonOf } from './entry.ts';
import { shownPath } from './io.ts';
import { EMPTY_TREE, type Objects } from './objects.ts';

const LISTED_MAX = 1_000;
const LISTED_CHARACTERS_MAX = 32_768;

export interface Difference {
  path: string;
  from?: Entry;
  to?: Entry;
}

/** In an order in which they can be made: a folder comes before its contents, and goes after them. */
async function* differences(
  objects: Objects,
  { path, from, to }: Difference,
): AsyncGenerator<Difference> {
  if (isSame(from, to)) return;
  if (reasonOf(from) || reasonOf(to) || !(isFolder(from) || isFolder(to))) {
    yield { path, from, to };
  } else if (from && to && isFolder(from) !== isFolder(to)) {
    yield* differences(objects, { path, from });
    yield* differences(objects, { path, to });
  } else {
    if (to && from?.mode !== to.mode) yield { path, from, to };
    const [old, fresh] = await Promise.all([objects.treeOf(from), objects.treeOf(to)]);
    for (const name of [...new Set([...old.keys(), ...fresh.keys()])].sort()) {
      const inner = { path: joined(path, name), from: old.get(name), to: fresh.get(name) };
      if (!isSame(inner.from, inner.to)) yield* differences(objects, inner);
    }
    if (!to) yield { path, from };
  }
}

export async function between(objects: Objects, from: string, to: string): Promise<Difference[]> {
  const found: Difference[] = [];
  const whole = { path: '', from: folderEntry(from), to: folderEntry(to) };
  for await (const difference of differences(objects, whole)) found.push(difference);
  return found;
}

/** The tree with another entry, or none, at a path. */
export async function withEntry(
  objects: Objects,
  folder: Entry | undefined,
  [name = '', ...rest]: string[],
  entry: Entry | undefined,
): Promise<Entry | undefined> {
  if (reasonOf(folder) || (!entry && !isFolder(folder))) return folder;
  const tree = await objects.treeOf(folder);
  const inner = rest.length === 0 ? entry : await withEntry(objects, tree.get(name), rest, entry);
  if (isSame(inner, tree.get(name))) return folder;
  if (inner) tree.set(name, inner);
  else tree.delete(name);
  const id = await objects.putTree(tree);
  return folder && isFolder(folder) ? { mode: folder.mode, id } : folderEntry(id);
}

export const pathShownOf = ({ path, from, to }: Difference): string =>
  shownPath(path) + (isFolder(to ?? from) || reasonOf(to ?? from) === 'ignored' ? '/' : '');

/** A folder that came or went is told of by its files, if it has any. */
function isWorthTelling({ from, to }: Difference): boolean {
  const only = from && to ? undefined : (from ?? to);
  return !isFolder(only) || only?.id === EMPTY_TREE;
}

/** As many of the first as a record or a reply has room for. */
export function firstOf<Item extends { path: string }>(items: Item[]): Item[] {
  let characters = 0;
  return items
    .slice(0, LISTED_MAX)
    .filter(({ path }) => (characters += path.length) <= LISTED_CHARACTERS_MAX);
}

export function changesOf(all: Difference[]): FileChanges {
  const told = all.filter(isWorthTelling);
  const files = told.slice(0, LISTED_MAX).map((difference): ChangedFile => {
    const change = difference.from ? (difference.to ? 'modified' : 'deleted') : 'added';
    return { path: pathShownOf(difference), change };
  });
  return { files: firstOf(files), count: told.length };
}
