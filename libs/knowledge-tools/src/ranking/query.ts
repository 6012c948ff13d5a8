import { findPeriods, type Period } from '../text/dates.ts';
import { tokenise } from '../text/terms.ts';

const QUERY_TERMS_MAX = 64;
const QUERY_CHARACTERS_MAX = 4000;
const PREFIX_WEIGHT = 0.3;

export interface Query {
  /** How much each term counts. */
  weights: Map<number, number>;
  /** The terms that stand for whole words, in the order asked. */
  words: number[];
  periods: Period[];
}

export function parseQuery(text: string): Query {
  const start = text.slice(0, QUERY_CHARACTERS_MAX);
  const all = tokenise(start);
  const telling = all.filter(({ weight }) => weight > 0);
  const weights = new Map<number, number>();
  const words: number[] = [];
  for (const { term, prefix, weight } of telling.length > 0 ? telling : all) {
    if (weights.size >= QUERY_TERMS_MAX) break;
    if (!weights.has(term)) words.push(term);
    weights.set(term, weight || 1);
    if (prefix !== undefined) weights.set(prefix, weight * PREFIX_WEIGHT);
  }
  return { weights, words, periods: findPeriods(start) };
}
