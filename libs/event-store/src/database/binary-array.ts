const TEXT_OID = 25;
const HEADER_BYTES = 20;

export type Column = readonly (string | null)[];

/** A `text[]` parameter in Postgres's binary form, which neither side has to escape or parse. */
export function textArray(values: Column): Buffer {
  let size = HEADER_BYTES;
  for (const value of values) size += 4 + (value === null ? 0 : Buffer.byteLength(value));
  const buffer = Buffer.allocUnsafe(size);
  let at = 0;
  // Dimensions, whether there are nulls, element type, length, first index.
  for (const word of [1, Number(values.includes(null)), TEXT_OID, values.length, 1]) {
    at = buffer.writeInt32BE(word, at);
  }
  for (const value of values) {
    const length = value === null ? -1 : buffer.write(value, at + 4);
    at = buffer.writeInt32BE(length, at) + Math.max(length, 0);
  }
  return buffer;
}
