/** A run of text, placed with x to the right and y downwards. */
export interface Piece {
  text: string;
  x: number;
  y: number;
  width: number;
  size: number;
  isRightToLeft: boolean;
}

/** Pieces that follow each other on a line with no more than a space between. */
interface Phrase extends Piece {
  /** Its place in the order of drawing. */
  order: number;
}

/** In units of the font's size. */
const SPACE_GAP = 0.12;
const COLUMN_GAP = 0.9;
const SAME_LINE = 0.55;
const PARAGRAPH_GAP = 1.7;
const SCRIPT_SIZE = 0.86;
const SCRIPT_SHIFT = 0.1;

/** Narrower than most letters, so that the pages of one table come out at the same scale. */
const POINTS_PER_CHARACTER = 4;
const LINE_LENGTH_MAX = 600;
const PROSE_LENGTH_MIN = 25;
const PROSE_ROWS_MIN = 4;

const endOf = ({ x, width }: Piece): number => x + width;
const isLevel = (a: Piece, b: Piece): boolean =>
  Math.abs(a.y - b.y) <= SAME_LINE * Math.max(a.size, b.size);

/**
 * A page's text. Where lines have gaps, every phrase is put at its own distance from the left, so
 * that a table's columns hold without borders, and an empty cell stays empty.
 */
export function layOut(pieces: Piece[]): string {
  const drawn = rowsOf(pieces.map((piece, order) => ({ ...piece, order })));
  const seen = rowsOf(drawn.flat().sort((a, b) => a.y - b.y));
  // Columns of prose are drawn one after the other, and are read in that order.
  const isInColumns =
    seen.filter(joinsColumnsOfProse).length >= Math.min(PROSE_ROWS_MIN, seen.length);
  const rows = isInColumns ? drawn : seen;
  const gapped = rows.filter((row) => row.length > 1);
  const left = pieces.reduce((least, { x }) => Math.min(least, x), Infinity);
  const right = pieces.reduce((most, { x }) => Math.max(most, x), -Infinity);
  const scale = Math.max(scaleFor(gapped), (right - left) / LINE_LENGTH_MAX);

  return rows
    .map((row, index) => {
      const [first, above] = [row[0], rows[index - 1]?.[0]];
      const isApart = first && above && Math.abs(first.y - above.y) > PARAGRAPH_GAP * first.size;
      const isPlaced = row.length > 1 || (gapped.length > 0 && !isInColumns);
      return (isApart ? '\n' : '') + (isPlaced ? placed(row, left, scale) : first?.text);
    })
    .join('\n');
}

/** Cuts a sequence wherever it leaves the line. */
function rowsOf(pieces: Phrase[]): Phrase[][] {
  const rows: Phrase[][] = [];
  let largest: Phrase | undefined;
  for (const piece of pieces) {
    if (largest && isLevel(largest, piece)) {
      rows.at(-1)?.push(piece);
      if (piece.size > largest.size) largest = piece;
    } else {
      rows.push([piece]);
      largest = piece;
    }
  }
  return rows.map(phrasesOf);
}

function phrasesOf(row: Phrase[]): Phrase[] {
  const phrases: Phrase[] = [];
  let before: Phrase | undefined;
  for (const piece of row.sort((a, b) => a.x - b.x)) {
    // Bold is sometimes faked by drawing twice.
    const isTwin = before?.text === piece.text && piece.x - before.x < SPACE_GAP * piece.size;
    if (isTwin && Math.abs(piece.y - (before?.y ?? 0)) < SPACE_GAP * piece.size) continue;
    before = piece;
    const phrase = phrases.at(-1);
    const gap = phrase ? (piece.x - endOf(phrase)) / Math.max(phrase.size, piece.size) : Infinity;
    // Text that runs over its neighbour is another cell all the same.
    if (phrase && Math.abs(gap) < COLUMN_GAP) extend(phrase, piece, gap > SPACE_GAP ? ' ' : '');
    else phrases.push({ ...piece });
  }
  return phrases;
}

function extend(phrase: Phrase, piece: Phrase, space: string): void {
  const rise = (phrase.y - piece.y) / phrase.size;
  const isScript = piece.size < SCRIPT_SIZE * phrase.size && Math.abs(rise) > SCRIPT_SHIFT;
  const text = isScript ? `${rise > 0 ? '^' : '_'}(${piece.text})` : piece.text;
  if (phrase.size < SCRIPT_SIZE * piece.size && rise < -SCRIPT_SHIFT && /^\d+$/.test(phrase.text)) {
    phrase.text = `^(${phrase.text})`;
  }
  const isBackwards = phrase.isRightToLeft || piece.isRightToLeft;
  phrase.text = isBackwards ? text + space + phrase.text : phrase.text + space + text;
  phrase.isRightToLeft = isBackwards;
  phrase.width = Math.max(endOf(phrase), endOf(piece)) - phrase.x;
  if (piece.size > phrase.size) Object.assign(phrase, { size: piece.size, y: piece.y });
}

function joinsColumnsOfProse(row: Phrase[]): boolean {
  const isProse = ({ text, width, size }: Phrase): boolean =>
    text.length >= PROSE_LENGTH_MIN || width > (PROSE_LENGTH_MIN / 2) * size;
  return row.length > 1 && row.every(isProse);
}

/** Points for each character, few enough that no phrase pushes the next one aside. */
function scaleFor(rows: Phrase[][]): number {
  let scale = POINTS_PER_CHARACTER;
  for (const row of rows) {
    for (const [index, phrase] of row.entries()) {
      const next = row[index + 1];
      if (next) scale = Math.min(scale, (next.x - phrase.x) / (phrase.text.length + 2));
    }
  }
  return scale;
}

function placed(row: Phrase[], left: number, scale: number): string {
  let line = '';
  for (const { text, x } of row) {
    const column = Math.round((x - left) / scale) || 0;
    line += ' '.repeat(Math.max(line === '' ? 0 : 2, column - line.length)) + text;
  }
  return line;
}
