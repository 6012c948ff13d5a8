const SCRATCH_BYTES = 65_536;
const scratch = Buffer.allocUnsafeSlow(SCRATCH_BYTES);

/**
 * A text and the low byte of each of its characters. Loops read bytes several times faster than
 * strings, so the bytes pick the places to look at and the text decides.
 */
export interface ScannedText {
  text: string;
  bytes: Uint8Array;
}

/** Short texts share one buffer: the result is valid until the next call. */
export function prepareScan(text: string): ScannedText {
  if (text.length > SCRATCH_BYTES) return { text, bytes: Buffer.from(text, 'latin1') };
  scratch.write(text, 'latin1');
  return { text, bytes: scratch };
}
