import type { Span } from '../span.ts';
import { Alphabet, matchFrom } from '../text.ts';
import { findKeyBodies, KEY_BODY_LENGTH_MIN } from './key-body.detector.ts';
import { findLongHex, HEX_LENGTH_MIN } from './long-hex.detector.ts';
import { findVendorKeys } from './vendor-key.detector.ts';

const RUN_LENGTH_MIN = 20;
const PERCENT_CODE = /[023][\dA-F]|[57][B-D]/y;
const KEY_CHARACTERS = new Alphabet(/[\w+/=.:~$-]/);

/**
 * Every secret that is recognised by its shape is a long run of key characters. Ordinary text has
 * few of those, and looking for them from the far end skips most characters unread.
 */
export function findShapedSecrets(text: string, found: Span[]): void {
  const seen = { bodyEnd: 0, digestEnd: -Infinity };
  let start = 0;
  while (start + RUN_LENGTH_MIN <= text.length) {
    const probe = start + RUN_LENGTH_MIN;
    const runStart = KEY_CHARACTERS.runStart(text, probe, start);
    if (runStart > start) {
      start = runStart;
      continue;
    }
    if (start > 0 && text[start - 1] === '%' && matchFrom(PERCENT_CODE, text, start)) start += 2;
    const run = { start, end: KEY_CHARACTERS.runEnd(text, probe) };
    findVendorKeys(text, run, found);
    if (run.end - start >= HEX_LENGTH_MIN) findLongHex(text, run, seen, found);
    if (run.end - start >= KEY_BODY_LENGTH_MIN) findKeyBodies(text, run, seen, found);
    start = run.end + 1;
  }
}
