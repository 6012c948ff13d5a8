import { Pacer } from '#concurrency';

export interface ChunkSizes {
  max_chunk_len: number;
  chunk_overlap: number;
}

export interface Chunk {
  text: string;
  /** Both count from 1 and belong to the chunk. */
  startLine: number;
  endLine: number;
  /** How many characters at the start repeat the chunk before. */
  overlapLength: number;
}

interface Piece {
  text: string;
  line: number;
}

const isBlank = ({ text }: Piece): boolean => text.trim() === '';

/**
 * Cuts text at whole lines: at a blank line or before a heading once a chunk is half full, and
 * otherwise at the limit. A chunk that was cut at the limit repeats its last lines in the next.
 */
export async function chunkText(
  text: string,
  sizes: ChunkSizes,
  pacer = new Pacer(),
): Promise<Chunk[]> {
  const chunks: Chunk[] = [];
  const lengthMax = sizes.max_chunk_len;
  const overlapMax = Math.min(sizes.chunk_overlap, lengthMax / 2);
  let pieces: Piece[] = [];
  let length = 0;
  let overlapLength = 0;
  let hasNews = false;

  for (const piece of piecesOf(text, lengthMax)) {
    if (pacer.isDue) await pacer.pace();
    const isBreak = length >= lengthMax / 2 && (isBlank(piece) || /^#{1,6} /.test(piece.text));
    if (hasNews && (isBreak || length + piece.text.length > lengthMax)) {
      chunks.push(toChunk(pieces, overlapLength));
      const room = Math.min(overlapMax, lengthMax - piece.text.length);
      pieces = isBreak ? [] : lastPieces(pieces, room);
      overlapLength = length = pieces.reduce((total, { text }) => total + text.length, 0);
      hasNews = false;
    }
    if (!hasNews && isBlank(piece)) {
      pieces = [];
      overlapLength = length = 0;
      continue;
    }
    pieces.push(piece);
    length += piece.text.length;
    hasNews = true;
  }
  if (hasNews) chunks.push(toChunk(pieces, overlapLength));
  return chunks;
}

function toChunk(pieces: Piece[], overlapLength: number): Chunk {
  return {
    text: pieces
      .map(({ text }) => text)
      .join('')
      .trimEnd(),
    startLine: pieces[0]?.line ?? 1,
    endLine: pieces.findLast((piece) => !isBlank(piece))?.line ?? 1,
    overlapLength,
  };
}

function lastPieces(pieces: Piece[], lengthMax: number): Piece[] {
  let length = 0;
  return pieces.slice(pieces.findLastIndex(({ text }) => (length += text.length) > lengthMax) + 1);
}

function* piecesOf(text: string, lengthMax: number): Generator<Piece> {
  let line = 0;
  for (const [whole] of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
    line += 1;
    const content = whole.replace('\r\n', '\n');
    const parts = content.length > lengthMax ? splitLong(content, lengthMax / 5) : [content];
    for (const part of parts) yield { text: part, line };
  }
}

/** Cuts after a sentence if it can, else after a word, and never inside a character. */
export function* splitLong(text: string, lengthMax: number): Generator<string> {
  let start = 0;
  while (text.length - start > lengthMax) {
    const window = text.slice(start, start + lengthMax);
    const end = /^.*(?:[.!?]\s|[。！？])/s.exec(window) ?? /^.*\s/s.exec(window);
    const part = end?.[0] ?? window.replace(/[\uD800-\uDBFF]$/, '');
    yield part;
    start += part.length;
  }
  yield text.slice(start);
}
