import { z } from 'zod';

import { alternativesOf, Glob } from './glob.ts';

/** Tells by its names whether a path is wanted. The first `depth` lead to the searched folder. */
export type Selection = Record<'file' | 'folder', (names: string[], depth: number) => boolean>;

export const EVERYTHING: Selection = { file: () => true, folder: () => true };

export const globArgument = z.string().max(1000);

/** For `glob`: the pattern starts at the searched folder, or at the root if it was absolute. */
export function selectionBy(pattern: string, { isFromRoot }: { isFromRoot: boolean }): Selection {
  const globs = alternativesOf(pattern).map((one) => new Glob(one));
  return {
    file: (names, depth) => globs.some((glob) => glob.matches(names, isFromRoot ? 0 : depth)),
    folder: (names, depth) =>
      globs.some((glob) => glob.mayMatchBelow(names, isFromRoot ? 0 : depth)),
  };
}

/** For `grep`, as ripgrep reads `--glob`: a bare name matches at any depth, and `!` leaves out. */
export function filterBy(given: string): Selection {
  const isExclusion = given.startsWith('!');
  const pattern = given.slice(isExclusion ? 1 : 0);
  const placed = pattern.slice(0, -1).includes('/') ? pattern : `**/${pattern}`;
  const both = [true, false].map((isFromRoot) => selectionBy(placed, { isFromRoot }));
  const matches: Selection['file'] = (...path) => both.some(({ file }) => file(...path));
  if (isExclusion)
    return { file: (...path) => !matches(...path), folder: (...path) => !matches(...path) };
  return { file: matches, folder: (...path) => both.some(({ folder }) => folder(...path)) };
}
