import { Pacer } from '#concurrency';

import { closeness, type Period } from '../text/dates.ts';
import { Best } from './best.ts';
import type { Query } from './query.ts';
import { COUNT_BITS, COUNT_MAX } from './term-counts.ts';
import {
  type DocumentFacts,
  type IndexedDocument,
  SLOT_SHIFT,
  type TextIndex,
} from './text-index.ts';

const K1 = 1.2;
const B = 0.75;
/** A date counts like a word that both the document and its best chunk hold. */
const DATE_WEIGHT = 2.5;

export interface KeywordMatch {
  documentId: number;
  /** BM25 of the whole document, plus what its date earns. */
  documentScore: number;
  /** Its best chunks with their own BM25, best first. */
  chunks: { id: number; score: number }[];
}

export interface KeywordRanking {
  matches: KeywordMatch[];
  /** Each query term's weight times its rarity among chunks. */
  importance: Map<number, number>;
}

export interface RankOptions {
  documentsMax: number;
  /** Shared among the matches, though each gets at least two. */
  chunksMax: number;
  accepts?: (document: DocumentFacts) => boolean;
}

const rarity = (total: number, holders: number): number =>
  Math.log(1 + (Math.max(0, total - holders) + 0.5) / (holders + 0.5));

const saturate = (count: number, relativeLength: number): number =>
  (count * (K1 + 1)) / (count + K1 * (1 - B + B * relativeLength));

/** The scores of one search in one index. What is added to the index meanwhile is not seen. */
class Tally {
  readonly documents: (IndexedDocument | undefined)[];
  readonly documentScores: Float32Array;
  private readonly chunkScores: Float32Array;
  /** By document. */
  private readonly bestChunkScores: Float32Array;
  /** Of the term that was read last, without those of documents that are gone. */
  private postings: Int32Array = new Int32Array(0);

  constructor(readonly index: TextIndex) {
    this.documents = index.documents.slice();
    this.documentScores = new Float32Array(this.documents.length);
    this.bestChunkScores = new Float32Array(this.documents.length);
    this.chunkScores = new Float32Array(index.chunkIds.length);
  }

  /** Takes up a term, and says how many documents and chunks hold it. */
  read(term: number): Levels {
    const postings = this.index.postings.of(term);
    const { chunkDocuments } = this.index;
    const { documents } = this;
    let documentCount = 0;
    let chunkCount = 0;
    let previous = -1;
    for (let position = 0; position < postings.length; position += 1) {
      const posting = postings[position] ?? 0;
      const slot = chunkDocuments[posting >>> SLOT_SHIFT] ?? -1;
      if (slot !== previous) {
        if (documents[slot] === undefined) continue;
        documentCount += 1;
        previous = slot;
      }
      postings[chunkCount] = posting;
      chunkCount += 1;
    }
    this.postings = postings.subarray(0, chunkCount);
    return { document: documentCount, chunk: chunkCount };
  }

  /** A document's postings lie side by side, so one pass scores it and its chunks. */
  score(weights: Levels, averageLengths: Levels): void {
    const { chunkDocuments, chunkLengths } = this.index;
    const { postings, chunkScores, documentScores, documents } = this;
    const perChunkLength = 1 / averageLengths.chunk;
    for (let position = 0; position < postings.length;) {
      const document = documents[chunkDocuments[(postings[position] ?? 0) >>> SLOT_SHIFT] ?? -1];
      if (!document) throw new Error('A posting has outlived its document.');
      let count = 0;
      let best = this.bestChunkScores[document.slot] ?? 0;
      for (; position < postings.length; position += 1) {
        const posting = postings[position] ?? 0;
        const chunk = posting >>> SLOT_SHIFT;
        if (chunk >= document.endChunk) break;
        const length = (chunkLengths[chunk] ?? 0) * perChunkLength;
        const inChunk = saturate((posting >>> COUNT_BITS) & COUNT_MAX, length);
        const score = (chunkScores[chunk] ?? 0) + weights.chunk * inChunk;
        chunkScores[chunk] = score;
        if (score > best) best = score;
        count += posting & COUNT_MAX;
      }
      this.bestChunkScores[document.slot] = best;
      const inDocument = saturate(count, document.length / averageLengths.document);
      documentScores[document.slot] = this.scoreOf(document) + weights.document * inDocument;
    }
  }

  scoreOf({ slot }: IndexedDocument): number {
    return this.documentScores[slot] ?? 0;
  }

  offerDocuments(best: Best<Contender>, accepts: RankOptions['accepts']): void {
    const { documents, documentScores, bestChunkScores } = this;
    for (let slot = 0; slot < documents.length; slot += 1) {
      const score = (documentScores[slot] ?? 0) + (bestChunkScores[slot] ?? 0);
      const document = best.admits(score) ? documents[slot] : undefined;
      if (document && accepts?.(document) !== false) best.add({ tally: this, document, score });
    }
  }

  /** A document that matches by its date alone is shown by its first chunk. */
  bestChunks({ firstChunk, endChunk }: IndexedDocument, countMax: number): KeywordMatch['chunks'] {
    const best = new Best<{ id: number; score: number }>(countMax);
    for (let chunk = firstChunk; chunk < endChunk; chunk += 1) {
      const score = this.chunkScores[chunk] ?? 0;
      if (best.admits(score)) best.add({ id: this.index.chunkIds[chunk] ?? 0, score });
    }
    return best.items.length > 0
      ? best.items
      : [{ id: this.index.chunkIds[firstChunk] ?? 0, score: 0 }];
  }
}

interface Contender {
  tally: Tally;
  document: IndexedDocument;
  score: number;
}

interface Levels {
  document: number;
  chunk: number;
}

const sum = <Item>(items: readonly Item[], valueOf: (item: Item) => number): number =>
  items.reduce((total, item) => total + valueOf(item), 0);

/**
 * Ranks the documents of several indexes as one collection. A document scores as a whole, which
 * says what it is about, and by its best chunk, which says that the words occur together.
 */
export async function rankByKeywords(
  indexes: readonly TextIndex[],
  query: Query,
  { documentsMax, chunksMax, accepts }: RankOptions,
): Promise<KeywordRanking> {
  const pacer = new Pacer();
  const tallies = indexes.map((index) => new Tally(index));
  const documentCount = sum(indexes, ({ totals }) => totals.documents);
  const chunkCount = sum(indexes, ({ totals }) => totals.chunks);
  const averageLengths = {
    document: sum(indexes, ({ totals }) => totals.documentLength) / documentCount || 1,
    chunk: sum(indexes, ({ totals }) => totals.chunkLength) / chunkCount || 1,
  };

  const importance = new Map<number, number>();
  for (const [term, weight] of query.weights) {
    const holders = tallies.map((tally) => tally.read(term));
    const weights = {
      document:
        weight *
        rarity(
          documentCount,
          sum(holders, ({ document }) => document),
        ),
      chunk:
        weight *
        rarity(
          chunkCount,
          sum(holders, ({ chunk }) => chunk),
        ),
    };
    importance.set(term, weights.chunk);
    for (const tally of tallies) tally.score(weights, averageLengths);
    await pacer.pace();
  }
  for (const period of query.periods) addPeriod(tallies, period, documentCount);

  const best = new Best<Contender>(documentsMax);
  for (const tally of tallies) tally.offerDocuments(best, accepts);
  const chunksEach = Math.max(2, Math.ceil(chunksMax / best.items.length));
  const matches = best.items.map(({ tally, document }) => ({
    documentId: document.id,
    documentScore: tally.scoreOf(document),
    chunks: tally.bestChunks(document, chunksEach),
  }));
  return { matches, importance };
}

/** Like a word, a period counts for more the fewer documents fall in it. */
function addPeriod(tallies: Tally[], period: Period, documentCount: number): void {
  const byDay = new Map<number, number>();
  const closenessOf = (document: IndexedDocument | undefined): number => {
    if (document?.day === undefined) return 0;
    if (!byDay.has(document.day)) byDay.set(document.day, closeness(period, document.day));
    return byDay.get(document.day) ?? 0;
  };
  const holders = sum(tallies, ({ documents }) => sum(documents, closenessOf));
  const weight = DATE_WEIGHT * rarity(documentCount, holders);
  for (const tally of tallies) {
    for (const document of tally.documents) {
      if (!document) continue;
      tally.documentScores[document.slot] =
        tally.scoreOf(document) + weight * closenessOf(document);
    }
  }
}
