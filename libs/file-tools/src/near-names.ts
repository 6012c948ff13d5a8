import { posix } from 'node:path';

import { distance } from 'fastest-levenshtein';

import { Fault, isFault } from '#contracts';

import type { FileContext, FileToolDeps } from './file-tools.deps.ts';

const NAMES_COMPARED_MAX = 20_000;
const SUGGESTIONS_MAX = 3;
const TYPOS_MAX = 2;
const CHARACTERS_PER_TYPO = 5;

/** Leaves out what a reader cannot see, or types in another way. */
const looksOf = (name: string): string =>
  name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\p{M}\p{Cf}]/gu, '')
    .replace(/[‘’“”"]/g, "'")
    .replace(/[\s_\p{Pd}]+/gu, ' ')
    .trim();

/** As JSON, with the characters that look like a space, or like nothing, spelled out. */
const quoted = (path: string): string =>
  JSON.stringify(path).replace(/(?! )[\p{Z}\p{Cf}\p{Mn}]/gu, (character) =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );

async function namesNear(name: string, folder: string, context: FileContext): Promise<string[]> {
  const wanted = looksOf(name);
  const typosMax = Math.min(TYPOS_MAX, Math.floor(wanted.length / CHARACTERS_PER_TYPO));
  const near: { other: string; typos: number }[] = [];
  await context.workspace.eachName(folder, NAMES_COMPARED_MAX, (other) => {
    const looks = looksOf(other);
    if (Math.abs(looks.length - wanted.length) > typosMax) return;
    const typos = distance(looks, wanted);
    if (typos <= typosMax && other !== name) near.push({ other, typos });
  });
  near.sort((one, next) => one.typos - next.typos || (one.other < next.other ? -1 : 1));
  return near.slice(0, SUGGESTIONS_MAX).map(({ other }) => other);
}

/** Paths that exist and look like this one. Any of its parts may be what differs. */
async function pathsNear(path: string, context: FileContext): Promise<string[]> {
  const { workspace } = context;
  let paths = ['.'];
  for (const name of workspace.relative(path).split('/')) {
    const found: string[] = [];
    for (const folder of paths) {
      if (folder !== '.' && (await workspace.stat(folder))?.kind !== 'folder') continue;
      const isThere = await workspace.stat(posix.join(folder, name));
      const names = isThere ? [name] : await namesNear(name, folder, context);
      found.push(...names.map((other) => posix.join(folder, other)));
    }
    paths = found.slice(0, SUGGESTIONS_MAX);
  }
  return paths;
}

/** A sentence with a space before it, or nothing. */
export async function suggestionFor(path: string, context: FileContext): Promise<string> {
  const paths = await pathsNear(path, context).catch((error: unknown) => {
    if (isFault(error, 'tool_failed')) return [];
    throw error;
  });
  return paths.length > 0 ? ` Did you mean ${paths.map(quoted).join(' or ')}?` : '';
}

/** For a path on the disk. */
export async function missedFile(
  path: string,
  context: FileContext,
  { virtualFiles: store }: FileToolDeps,
): Promise<Fault> {
  const relative = context.workspace.relative(path);
  const isStored =
    store?.claims(relative, context) && (await store.read(relative, context)) !== undefined;
  const hint = isStored
    ? ' The folder is a real one here. Read the memory file of that name with memory_get.'
    : await suggestionFor(path, context);
  return noSuchFile(path, hint);
}

export const noSuchFile = (path: string, hint = ''): Fault =>
  new Fault('tool_failed', `No file at ${path}.${hint || ' Try list_files.'}`);
