const TEXT_OID = 25;
const HEADER_BYTES = 20;

const scratch = Buffer.allocUnsafe(512 * 1024);

export type Column = readonly (string | null)[];

/** A `text[]` parameter in Postgres's binary form, which neither side has to escape or parse. */
export function textArray(values: Column): Buffer {
  // Measuring each value would cost as much as writing it. UTF-8 takes 3 bytes a unit at most.
  let size = HEADER_BYTES;
  for (const value of values) size += 4 + 3 * (value?.length ?? 0);
  if (size > scratch.length) return write(values, Buffer.allocUnsafe(size));
  return Buffer.from(write(values, scratch));
}

function write(values: Column, buffer: Buffer): Buffer {
  let at = 0;
  // Dimensions, whether there are nulls, element type, length, first index.
  for (const word of [1, Number(values.includes(null)), TEXT_OID, values.length, 1]) {
    at = buffer.writeInt32BE(word, at);
  }
  for (const value of values) {
    const length = value === null ? -1 : buffer.write(value, at + 4);
    at = buffer.writeInt32BE(length, at) + Math.max(length, 0);
  }
  return buffer.subarray(0, at);
}
