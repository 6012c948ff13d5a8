import type { Pacer } from '#concurrency';
import type { JsonObject } from '#contracts';
import { REDACTED, type Scrubber, secretsInLongText } from '#scrubber';

import { type Chunk, type ChunkSizes, chunkText } from '../text/chunker.ts';
import { digestOf, storedText } from './scope.ts';

/** A document on its way into the store. */
export interface Draft {
  path: string;
  kind: string;
  title: string;
  content: string;
  /** What is searched: nothing when empty, and the content when left out. */
  searchable?: string;
  /** Words that find the document though its text lacks them. They join its first chunk. */
  heading?: string;
  details?: JsonObject;
  /** What links may call it. */
  names?: string[];
  day?: number;
  valid_from?: string;
  valid_until?: string;
}

export interface Indexing {
  sizes: ChunkSizes;
  scrubber: Scrubber;
}

export interface DraftChunk extends Chunk {
  heading: string;
  /** Of all that its terms and its vector are made from. */
  digest: string;
}

/**
 * Secrets go before the text is cut, so no chunk holds a part of one that could not be recognised,
 * and none is sent to an embedding provider.
 */
export async function chunksOf(
  draft: Draft,
  { sizes, scrubber }: Indexing,
  pacer: Pacer,
): Promise<DraftChunk[]> {
  const text = storedText(
    await scrubKeepingLines(draft.searchable ?? draft.content, scrubber, pacer),
  );
  const chunks: DraftChunk[] = [];
  for (const chunk of await chunkText(text, sizes, pacer)) {
    const heading = chunks.length === 0 ? storedText(scrubber.text(draft.heading ?? '').text) : '';
    const digest = digestOf(`${heading}\n${chunk.overlapLength}\n${chunk.text}`);
    chunks.push({ ...chunk, heading, digest });
    await pacer.pace();
  }
  return chunks;
}

async function scrubKeepingLines(text: string, scrubber: Scrubber, pacer: Pacer): Promise<string> {
  let scrubbed = '';
  let position = 0;
  for (const { start, end } of await secretsInLongText(text, scrubber)) {
    scrubbed +=
      text.slice(position, start) + REDACTED + text.slice(start, end).replace(/[^\n]/g, '');
    position = end;
    if (pacer.isDue) await pacer.pace();
  }
  return scrubbed + text.slice(position);
}
