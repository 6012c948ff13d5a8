import type { KeywordRanking } from './bm25.ts';
import { measureProximity } from './passage.ts';
import type { Query } from './query.ts';

/** Unrelated texts are about this similar, so less is no reason to show a chunk. */
const SIMILARITY_MIN = 0.2;

export interface Candidate {
  id: number;
  documentId: number;
  text: string;
  /** Cosine with the query. Absent without a query vector, and until the chunk is embedded. */
  similarity?: number;
}

export interface FusionWeights {
  text_weight: number;
  vector_weight: number;
}

export type Scored<Item> = Item & { score: number };

/** Scores from 0 to 1. The best match gets less than 1 when it lacks a part of the query. */
function textScores(
  candidates: readonly Candidate[],
  query: Query,
  { matches, importance }: KeywordRanking,
): Map<number, number> {
  const texts = new Map(candidates.map(({ id, text }) => [id, text]));
  const scores = new Map<number, number>();
  let coverage = query.periods.length > 0 ? 0.5 : 0.1;
  for (const { documentScore, chunks } of matches) {
    for (const { id, score } of chunks) {
      const proximity = measureProximity(texts.get(id) ?? '', query, importance);
      scores.set(id, documentScore + score + proximity.score);
      coverage = Math.max(coverage, proximity.coverage);
    }
  }
  const scale = Math.sqrt(coverage) / Math.max(...scores.values());
  return new Map([...scores].map(([id, score]) => [id, score * scale]));
}

/** Orders chunks by keywords and meaning together. Each document's best comes before any second. */
export function fuse<Item extends Candidate>(
  candidates: readonly Item[],
  query: Query,
  keywords: KeywordRanking,
  weights: FusionWeights,
): Scored<Item>[] {
  const byText = textScores(candidates, query, keywords);
  const vectorShare = weights.vector_weight / (weights.vector_weight + weights.text_weight || 1);
  const scoreOf = ({ id, similarity }: Candidate): number => {
    const text = byText.get(id) ?? 0;
    if (similarity === undefined) return text;
    if (text === 0 && similarity < SIMILARITY_MIN) return 0;
    return (1 - vectorShare) * text + vectorShare * Math.min(1, Math.max(0, similarity));
  };
  const ordered = candidates
    .map((candidate) => ({ ...candidate, score: scoreOf(candidate) }))
    .filter(({ score }) => score > 0)
    .sort((one, other) => other.score - one.score || one.id - other.id);

  const firsts = new Map<number, Scored<Item>>();
  const seconds: Scored<Item>[] = [];
  for (const hit of ordered) {
    if (firsts.has(hit.documentId)) seconds.push(hit);
    else firsts.set(hit.documentId, hit);
  }
  const lowest = Math.min(...[...firsts.values()].map(({ score }) => score));
  const capped = seconds.map((hit) => ({ ...hit, score: Math.min(hit.score, lowest) }));
  return [...firsts.values(), ...capped];
}
