import type { Span } from '../span.ts';
import { anyOf, endOf, joinPatterns, looksRandom, matchFrom } from '../text.ts';
import { PREFIXED_FORMATS, VENDOR_FORMATS } from './vendor.formats.ts';

const LEAD_LENGTH = 8;

/** A key starts a word, or follows an escape such as `\n`, `%20` or a terminal colour. */
export const WORD_START =
  /(?<=^|[^A-Za-z\d]|\\[nrt]|%[\dA-Fa-f]{2}|\\u[\dA-Fa-f]{4}|[[;]\d{0,3}[mK])/;

const JWT = /ey[JA][\w-]{8,}(?:\.[\w-]*){0,4}/;
const GENERIC_SK = /sk-[\w-]{20,}/;

const KEY = withoutCounters(
  anyOf([
    joinPatterns([WORD_START, anyOf([...Object.values(VENDOR_FORMATS), JWT, GENERIC_SK])]),
    // Distinctive enough to be caught in the middle of a word.
    /gh[pousr]_[A-Za-z\d]{36,}|sk-ant-api\d\d-[\w-]{32,}/,
  ]),
);
const PREFIXED_KEY = withoutCounters(anyOf(PREFIXED_FORMATS));
const PREFIX_HINT = /hook|\/bot\d/;
const SIGNED_TOKEN = /^[\w-]+\.[\w-]*\.[\w-]|^[\w-]+\.ey[\w-]{8}/;
const KNOWN_SK = /^sk-(?:ant|proj|svcacct|admin|or)-|[A-Za-z\d]{20}/;

/** Finds vendors' keys and JWTs in one long run of key characters. */
export function findVendorKeys(text: string, run: Span, found: Span[]): void {
  const offset = Math.max(0, run.start - LEAD_LENGTH);
  const piece = text.slice(offset, run.end);
  const patterns = PREFIX_HINT.test(piece) ? [KEY, PREFIXED_KEY] : [KEY];
  for (const pattern of patterns) {
    let match = matchFrom(pattern, piece, run.start - offset);
    for (; match; match = matchFrom(pattern, piece, endOf(match))) {
      const length = secretLength(match[0]);
      const start = offset + match.index;
      if (length > 0) found.push({ start, end: start + length });
    }
  }
}

function secretLength(candidate: string): number {
  if (candidate.startsWith('sk-')) {
    return KNOWN_SK.test(candidate) || looksRandom(candidate) ? candidate.length : 0;
  }
  if (!candidate.startsWith('ey')) return candidate.length;
  return SIGNED_TOKEN.test(candidate) ? candidate.replace(/\.{1,4}$/, '').length : 0;
}

/** V8 keeps a stack entry for each character of `x{n,}`, and none for `x{n}x*`. */
function withoutCounters(pattern: RegExp): RegExp {
  return new RegExp(pattern.source.replace(/(\[[^[\]]+\]|\\w)\{(\d+),\}/g, '$1{$2}$1*'), 'g');
}
