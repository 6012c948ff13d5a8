import { posix } from 'node:path';

import { distance } from 'fastest-levenshtein';

import { type Fault, isFault } from '#contracts';

import { missing } from './faults.ts';

/** What this asks of a workspace. */
interface Searched {
  relative(path: string): string;
  stat(path: string): Promise<{ kind: string } | undefined>;
  eachName(path: string, countMax: number, visit: (name: string) => void): Promise<void>;
}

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

async function namesNear(name: string, folder: string, workspace: Searched): Promise<string[]> {
  const wanted = looksOf(name);
  const typosMax = Math.min(TYPOS_MAX, Math.floor(wanted.length / CHARACTERS_PER_TYPO));
  const near: { other: string; typos: number }[] = [];
  await workspace.eachName(folder, NAMES_COMPARED_MAX, (other) => {
    const looks = looksOf(other);
    if (Math.abs(looks.length - wanted.length) > typosMax) return;
    const typos = distance(looks, wanted);
    if (typos <= typosMax && other !== name) near.push({ other, typos });
  });
  near.sort((one, next) => one.typos - next.typos || (one.other < next.other ? -1 : 1));
  return near.slice(0, SUGGESTIONS_MAX).map(({ other }) => other);
}

/** Paths that exist and look like this one. Any of its parts may be what differs. */
async function pathsNear(path: string, workspace: Searched): Promise<string[]> {
  let paths = ['.'];
  for (const name of workspace.relative(path).split('/')) {
    const found: string[] = [];
    for (const folder of paths) {
      if (folder !== '.' && (await workspace.stat(folder))?.kind !== 'folder') continue;
      const isThere = await workspace.stat(posix.join(folder, name));
      const names = isThere ? [name] : await namesNear(name, folder, workspace);
      found.push(...names.map((other) => posix.join(folder, other)));
    }
    paths = found.slice(0, SUGGESTIONS_MAX);
  }
  return paths;
}

/** A sentence with a space before it, or nothing. */
export async function suggestionFor(path: string, workspace: Searched): Promise<string> {
  const paths = await pathsNear(path, workspace).catch((error: unknown) => {
    if (isFault(error, 'tool_failed')) return [];
    throw error;
  });
  return paths.length > 0 ? ` Did you mean ${paths.map(quoted).join(' or ')}?` : '';
}

export const missingFrom = async (workspace: Searched, path: string): Promise<Fault> =>
  missing(path, await suggestionFor(path, workspace));
