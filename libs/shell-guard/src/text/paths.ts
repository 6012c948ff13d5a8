import { posix } from 'node:path';
import { isKnown } from './unknown-text.ts';

const PROCESS_ROOT = /^\/proc\/[^/]+\/root(?=\/)/;

/** Lexical. A relative result is relative to where the command starts; `~` is the agent's home. */
export function resolvePath(directory: string, path: string): string {
  const expanded = path.replace(/^~root(?=\/|$)/, '/root');
  const isAnchored = /^[/~]/.test(expanded) || !isKnown(expanded.charAt(0));
  const resolved = posix.normalize(isAnchored ? expanded : `${directory}/${expanded}`);
  return resolved.replace(PROCESS_ROOT, '').replace(/(?<=.)\/$/, '');
}

export const hasGlob = (text: string): boolean => /[*?]|\[.|[+@!]\(/.test(text);

/** Whether a pattern with `*` and `?` matches all of the text, in time bounded by their product. */
export function matchesGlob(pattern: string, text: string): boolean {
  let at = 0;
  let star = -1;
  let resumeAt = 0;
  let index = 0;
  while (index < text.length) {
    if (pattern[at] === '*') {
      star = at;
      at += 1;
      resumeAt = index;
    } else if (pattern[at] === '?' || pattern[at] === text[index]) {
      at += 1;
      index += 1;
    } else if (star >= 0) {
      at = star + 1;
      resumeAt += 1;
      index = resumeAt;
    } else {
      return false;
    }
  }
  return /^\**$/.test(pattern.slice(at));
}

function segmentMatches(given: string, wanted: string): boolean {
  if (wanted.includes('*')) return matchesGlob(wanted, given);
  return matchesGlob(given.replace(/\[[^\]]{1,64}\]/g, '?'), wanted);
}

/** Whether a resolved path is `place` or lies below it. Either may hold globs. */
function isWithin(path: string, place: string): boolean {
  if (path.startsWith('/') !== place.startsWith('/')) return false;
  const wanted = place.split('/');
  const given = path.split('/', wanted.length);
  return (
    given.length === wanted.length &&
    given.every((segment, index) => segmentMatches(segment, wanted[index] ?? ''))
  );
}

export const isWithinAny = (path: string, places: readonly string[]): boolean =>
  places.some((place) => isWithin(path, place));
