import { Pacer } from '#concurrency';

import { PostingLists } from './posting-lists.ts';
import { COUNT_BITS, unpackTerms } from './term-counts.ts';

/** A posting is a chunk's slot above its two counts, in 32 bits. */
export const SLOT_SHIFT = 2 * COUNT_BITS;

/** What ranking and filtering need to know of a document. */
export interface DocumentFacts {
  id: number;
  kind: string;
  day?: number;
  validFromMs?: number;
  validUntilMs?: number;
}

export interface IndexedDocument extends DocumentFacts {
  slot: number;
  /** Its chunks take the slots from `firstChunk` up to, but not including, `endChunk`. */
  firstChunk: number;
  endChunk: number;
  length: number;
}

/**
 * An inverted index that only grows, so a search can pause while documents are added. The chunks of
 * a replaced document stay behind, unseen, until the index is built anew.
 */
export class TextIndex {
  readonly postings = new PostingLists();
  /** By slot. A slot is empty once its document is gone. */
  readonly documents: (IndexedDocument | undefined)[] = [];
  readonly chunkIds: number[] = [];
  readonly chunkLengths: number[] = [];
  readonly chunkDocuments: number[] = [];
  readonly totals = { documents: 0, documentLength: 0, chunks: 0, chunkLength: 0 };
  deadChunkCount = 0;
  private readonly byId = new Map<number, IndexedDocument>();

  get bytes(): number {
    return this.postings.bytes + this.chunkIds.length * 100;
  }

  /** Replaces the document of the same id. One call must end before the next begins. */
  async put(
    facts: DocumentFacts,
    chunks: readonly { id: number; terms: Buffer }[],
    pacer = new Pacer(),
  ): Promise<void> {
    const slot = this.documents.push(undefined) - 1;
    const firstChunk = this.chunkIds.length;
    let length = 0;
    for (const { id, terms } of chunks) {
      length += this.addChunk(slot, id, terms);
      await pacer.pace();
    }
    const document = { ...facts, slot, firstChunk, endChunk: this.chunkIds.length, length };
    this.remove(facts.id);
    this.documents[slot] = document;
    this.byId.set(facts.id, document);
    this.count(document, 1);
  }

  find(id: number): IndexedDocument | undefined {
    return this.byId.get(id);
  }

  keepOnly(ids: ReadonlySet<number>): void {
    for (const id of this.byId.keys()) if (!ids.has(id)) this.remove(id);
  }

  remove(id: number): void {
    const document = this.byId.get(id);
    if (!document) return;
    this.byId.delete(id);
    this.documents[document.slot] = undefined;
    this.deadChunkCount += document.endChunk - document.firstChunk;
    this.count(document, -1);
  }

  private addChunk(documentSlot: number, id: number, terms: Buffer): number {
    const shiftedSlot = this.chunkIds.length << SLOT_SHIFT;
    const { length, freshLength } = unpackTerms(terms, (term, counts) => {
      this.postings.add(term, shiftedSlot | counts);
    });
    this.chunkIds.push(id);
    this.chunkLengths.push(length);
    this.chunkDocuments.push(documentSlot);
    return freshLength;
  }

  private count({ firstChunk, endChunk, length }: IndexedDocument, sign: 1 | -1): void {
    this.totals.documents += sign;
    this.totals.documentLength += sign * length;
    this.totals.chunks += sign * (endChunk - firstChunk);
    for (const chunkLength of this.chunkLengths.slice(firstChunk, endChunk)) {
      this.totals.chunkLength += sign * chunkLength;
    }
  }
}
