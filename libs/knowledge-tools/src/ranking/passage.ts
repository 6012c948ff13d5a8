import { splitLong } from '../text/chunker.ts';
import { tokenise } from '../text/terms.ts';
import type { Query } from './query.ts';

/** About one sentence, or a short turn of a conversation. */
const WINDOW_WORDS = 30;
const PHRASE_GAP_MAX = 2;

type Importance = ReadonlyMap<number, number>;

export interface Proximity {
  /** What the query's words earn by standing close together. */
  score: number;
  /** The share of the query that the text holds, from 0 to 1. */
  coverage: number;
}

export function measureProximity(text: string, query: Query, importance: Importance): Proximity {
  const weightOf = (term: number): number => importance.get(term) ?? 0;
  const total = (terms: Iterable<number>): number =>
    [...terms].reduce((sum, term) => sum + weightOf(term), 0);
  const lastSeen = new Map<number, number>();
  const phrases = new Map<number, number>();
  let bestWindow = 0;

  for (const [position, { term }] of tokenise(text).entries()) {
    if (!importance.has(term)) continue;
    const previous = query.words[query.words.indexOf(term) - 1];
    if (
      previous !== undefined &&
      position - (lastSeen.get(previous) ?? -Infinity) <= PHRASE_GAP_MAX
    ) {
      phrases.set(term, Math.min(weightOf(term), weightOf(previous)));
    }
    lastSeen.set(term, position);
    const near = [...lastSeen]
      .filter(([, at]) => position - at < WINDOW_WORDS)
      .map(([seen]) => seen);
    // One word alone is close to nothing.
    bestWindow = Math.max(bestWindow, total(near) - Math.max(...near.map(weightOf)));
  }
  const phraseScore = [...phrases.values()].reduce((sum, weight) => sum + weight, 0);
  return {
    score: (bestWindow + phraseScore) / 2,
    coverage: total(lastSeen.keys()) / (total(query.words) || 1),
  };
}

/** The part of a chunk that holds most of the query, in whole sentences where they fit. */
export function abstractOf(text: string, importance: Importance, lengthMax: number): string {
  if (text.length <= lengthMax) return text;
  const parts = text.split(/(?<=\n)/).flatMap((line) => [...splitLong(line, lengthMax / 2)]);
  const termsOf = parts.map((part) =>
    tokenise(part).flatMap(({ term, prefix = term }) =>
      [term, prefix].filter((key) => importance.has(key)),
    ),
  );
  let best = { start: 0, end: 1, score: -1 };
  for (let start = 0; start < parts.length; start += 1) {
    if (start > 0 && termsOf[start]?.length === 0) continue;
    let length = 0;
    const fitting = parts.slice(start).findIndex((part) => (length += part.length) > lengthMax);
    const end = fitting === -1 ? parts.length : start + fitting;
    const terms = [...new Set(termsOf.slice(start, end).flat())];
    const score = terms.reduce((sum, term) => sum + (importance.get(term) ?? 0), 0);
    if (score > best.score) best = { start, end, score };
  }
  const shown = parts.slice(best.start, best.end).join('').trim();
  return `${best.start > 0 ? '… ' : ''}${shown}${best.end < parts.length ? ' …' : ''}`;
}
