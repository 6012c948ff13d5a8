import { tokenise } from '../text/terms.ts';

export const COUNT_BITS = 5;
export const COUNT_MAX = 2 ** COUNT_BITS - 1;

const HEADER_BYTES = 4;
const ENTRY_BYTES = 6;

/**
 * A chunk's terms as they are stored. Each is counted twice: in the whole chunk, and in the part
 * that is new, so that a document's counts can be added up without counting an overlap again.
 */
export function packTerms(overlap: string, news: string): Buffer {
  const counts = new Map<number, { all: number; fresh: number }>();
  const lengths = { all: 0, fresh: 0 };
  const add = (term: number, fresh: number): void => {
    const count = counts.get(term);
    if (count) {
      count.all += 1;
      count.fresh += fresh;
    } else counts.set(term, { all: 1, fresh });
  };
  for (const [fresh, text] of [overlap, news].entries()) {
    for (const { term, prefix, weight } of tokenise(text)) {
      add(term, fresh);
      if (prefix !== undefined) add(prefix, fresh);
      if (weight === 0) continue;
      lengths.all += 1;
      lengths.fresh += fresh;
    }
  }

  const packed = Buffer.allocUnsafe(HEADER_BYTES + counts.size * ENTRY_BYTES);
  packed.writeUint16LE(Math.min(lengths.all, 0xffff), 0);
  let position = packed.writeUint16LE(Math.min(lengths.fresh, 0xffff), 2);
  for (const [term, { all, fresh }] of counts) {
    const both = (Math.min(all, COUNT_MAX) << COUNT_BITS) | Math.min(fresh, COUNT_MAX);
    position = packed.writeUint16LE(both, packed.writeInt32LE(term, position));
  }
  return packed;
}

export function unpackTerms(
  packed: Buffer,
  visit: (term: number, counts: number) => void,
): { length: number; freshLength: number } {
  const view = new DataView(packed.buffer, packed.byteOffset, packed.length);
  for (let position = HEADER_BYTES; position < packed.length; position += ENTRY_BYTES) {
    visit(view.getInt32(position, true), view.getUint16(position + 4, true));
  }
  return { length: packed.readUint16LE(0), freshLength: packed.readUint16LE(2) };
}
