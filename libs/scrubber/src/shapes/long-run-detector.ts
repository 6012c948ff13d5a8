import type { ScannedText } from '../scanned-text.ts';
import type { Span } from '../span.ts';
import { matchFrom } from '../text.ts';
import { findKeyBodies, KEY_BODY_LENGTH_MIN } from './key-body-detector.ts';
import { findLongHex, HEX_LENGTH_MIN } from './long-hex-detector.ts';
import { findVendorKeys } from './vendor-key-detector.ts';

const RUN_LENGTH_MIN = 20;
const SHA512_INTEGRITY_LENGTH = 95;
const PERCENT_CODE = /[023][\dA-F]|[57][B-D]/y;
const IS_KEY_BYTE = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[\w+/=.:~$-]/.test(String.fromCharCode(byte))),
);

/** Every secret that is recognised by its shape lies in a long run of key characters. */
export function findShapedSecrets(scanned: ScannedText, found: Span[]): void {
  const { text, bytes } = scanned;
  const seen = { bodyEnd: 0, digestEnd: -Infinity };
  for (let run = nextRun(bytes, 0, text.length); run; run = nextRun(bytes, run.end, text.length)) {
    if (isIntegrityDigest(text, run)) continue;
    const followsPercent = run.start > 0 && text[run.start - 1] === '%';
    if (followsPercent && matchFrom(PERCENT_CODE, text, run.start)) run.start += 2;
    findVendorKeys(scanned, run, found);
    if (run.end - run.start >= HEX_LENGTH_MIN) findLongHex(text, run, seen, found);
    if (run.end - run.start >= KEY_BODY_LENGTH_MIN) findKeyBodies(text, run, seen, found);
  }
}

/** Half of an npm lockfile is these, and they need no closer look. */
function isIntegrityDigest(text: string, { start, end }: Span): boolean {
  return (
    end - start === SHA512_INTEGRITY_LENGTH &&
    text.startsWith('sha512-', start) &&
    text.endsWith('==', end)
  );
}

/** Reads each possible run from its far end, which skips most of an ordinary text unread. */
function nextRun(bytes: Uint8Array, from: number, length: number): Span | undefined {
  for (let start = from; start + RUN_LENGTH_MIN <= length;) {
    let end = start + RUN_LENGTH_MIN;
    let first = end;
    while (first > start && IS_KEY_BYTE[bytes[first - 1] ?? 0] === 1) first--;
    if (first === start) {
      while (end < length && IS_KEY_BYTE[bytes[end] ?? 0] === 1) end++;
      return { start, end };
    }
    start = first;
  }
  return undefined;
}
