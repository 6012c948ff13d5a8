const BLOCK_LENGTH_FIRST = 3;
const BLOCK_LENGTH_MAX = 1023;

// The fields of a term's row in the table. A row whose HEAD is 0 is free.
const TERM = 0;
const HEAD = 1;
const TAIL = 2;
const END = 3;
const ROW_LENGTH = 4;

const nextBlockLength = (length: number): number => Math.min(2 * length + 1, BLOCK_LENGTH_MAX);

/**
 * A list of numbers for each term, in two typed arrays. A large index has millions of postings, and
 * with a Map of arrays each one cost several cache misses to add.
 *
 * A list is a chain of growing blocks in the pool. The place after a block holds the start of the
 * next one or, until there is one, the block's own length.
 */
export class PostingLists {
  private table = new Int32Array(256 * ROW_LENGTH);
  private pool = new Int32Array(1024);
  private termCount = 0;
  private used = 1;

  get bytes(): number {
    return this.table.byteLength + this.pool.byteLength;
  }

  add(term: number, posting: number): void {
    let row = this.rowOf(term);
    if (this.table[row + HEAD] === 0) row = this.addTerm(term);
    const { table } = this;
    let tail = table[row + TAIL] ?? 0;
    if (tail === table[row + END]) {
      const start = this.addBlock(row, nextBlockLength(this.pool[tail] ?? 0));
      this.pool[tail] = start;
      tail = start;
    }
    this.pool[tail] = posting;
    table[row + TAIL] = tail + 1;
  }

  /** A copy, in the order of adding. */
  of(term: number): Int32Array {
    const row = this.rowOf(term);
    const [, head = 0, tail = 0, lastEnd = 0] = this.table.subarray(row, row + ROW_LENGTH);
    const blocks: Int32Array[] = [];
    for (let start = head, length = BLOCK_LENGTH_FIRST; start !== 0;) {
      const end = start + length;
      blocks.push(this.pool.subarray(start, end === lastEnd ? tail : end));
      start = end === lastEnd ? 0 : (this.pool[end] ?? 0);
      length = nextBlockLength(length);
    }
    const postings = new Int32Array(blocks.reduce((total, { length }) => total + length, 0));
    let filled = 0;
    for (const block of blocks) {
      postings.set(block, filled);
      filled += block.length;
    }
    return postings;
  }

  /** The term's row, or the free one where it belongs. */
  private rowOf(term: number): number {
    const { table } = this;
    const mask = table.length - 1;
    let row = ((term ^ (term >>> 15)) << 2) & mask;
    while (table[row + HEAD] !== 0 && table[row + TERM] !== term) row = (row + ROW_LENGTH) & mask;
    return row;
  }

  private addTerm(term: number): number {
    this.termCount += 1;
    if (2 * this.termCount * ROW_LENGTH > this.table.length) this.growTable();
    const row = this.rowOf(term);
    this.table[row + TERM] = term;
    this.table[row + HEAD] = this.table[row + TAIL] = this.addBlock(row, BLOCK_LENGTH_FIRST);
    return row;
  }

  private addBlock(row: number, length: number): number {
    const start = this.used;
    this.used += length + 1;
    if (this.used > this.pool.length) {
      const grown = new Int32Array(Math.ceil(this.used * 1.5));
      grown.set(this.pool);
      this.pool = grown;
    }
    this.pool[start + length] = length;
    this.table[row + END] = start + length;
    return start;
  }

  private growTable(): void {
    const old = this.table;
    this.table = new Int32Array(2 * old.length);
    for (let from = 0; from < old.length; from += ROW_LENGTH) {
      if (old[from + HEAD] === 0) continue;
      const row = this.rowOf(old[from + TERM] ?? 0);
      for (let field = 0; field < ROW_LENGTH; field += 1)
        this.table[row + field] = old[from + field] ?? 0;
    }
  }
}
