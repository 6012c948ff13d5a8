import { isCursorName } from '../named/secret-name.rules.ts';
import type { Span } from '../span.ts';
import { Alphabet, anyOf, lineBefore, matchFrom, textBefore } from '../text.ts';
import { isComparedDigest } from './comparison.rules.ts';
import { startsWord } from './vendor-key-detector.ts';

export const HEX_LENGTH_MIN = 64;
const CONTEXT_LENGTH_MAX = 160;

const HEX = new Alphabet(/[\da-fA-F]/);
const DIGEST_WORD = new RegExp(
  anyOf([
    /sha-?\d|sha(?:sums?)?(?![a-z])|shake|blake|keccak|md5|hash|digest|sums?\b|integrity/,
    /fingerprint|thumbprint|etag|commit|revision|\b(?:rev|oid|tree|parent|blobs?|objects?)\b/,
    /\b(?:id|txid|tx|image|layer|container|sandbox|endpoint|network)s?(?:_?id)?\W{1,6}$|_id\W{1,6}$/,
    /(?:cursor|marker|bookmark|iterator|continuation|search_after)\W{1,6}$/,
    /overlay2|docker[/-]|containerd|\bzh:|cache|expected|\{:hex, |"hexpm"/,
  ]).source,
  'i',
);
// Decimal and binary numbers, masks, padding, and a URL in hexadecimal.
const NOT_A_KEY = /^(?:\d+e?|0b[01]+|[0f]+|(.)\1+)$|^68747470/i;
const SECRET_WORD = /(?:secret|key|token|password|seed)\W{1,6}$/i;
const NAME_BEFORE = /(?<![\w-])[\w-]+(?=\W{1,6}(?:X?%27|X')?$)/;
const CAMEL_CASE_ID = /(?<![sS]ession|[sS]ecret)(?<=[a-z])I[dD]\W{1,6}$/;
const ONLY_PUNCTUATION = /^[^A-Za-z]*(?:\b[br]["'])?$/;
const HEADING_END = /[:[({=,\\]\s*$/;
// What `sha256sum` prints, Debian's "digest size name", and a file that is named by its digest.
const FILE_NAME_AFTER = / [ *]\S| +\d+ \S|[ \t][\w./-]{1,200}\.[a-z]\w{0,7}(?:\r?\n|$)|\.[a-z]{2}/y;
const FILE_NAME_BEFORE =
  /\w\.(?:[a-z]{1,2}|zip|tgz|whl|jar|txt|dat|json|toml|lock|exe|deb|rpm|cpp|ya?ml|html)["']: ?["']$/;
const DIGEST_WORD_AFTER = /["']?,? {1,4}(?:[(#]|\/\/|is the) ?(?:sha|digest|hash|checksum)/iy;

/** Finds long hexadecimal strings, apart from those that their context marks as digests. */
export function findLongHex(
  text: string,
  run: Span,
  seen: { digestEnd: number },
  found: Span[],
): void {
  for (let position = run.start; position + HEX_LENGTH_MIN <= run.end;) {
    const probe = position + HEX_LENGTH_MIN;
    const start = HEX.runStart(text, probe, position);
    if (start > position) {
      position = start;
      continue;
    }
    const hex = { start, end: HEX.runEnd(text, probe) };
    position = hex.end + 1;
    if (!mayBeKey(text, hex, run)) continue;
    if (isDigest(text, hex, seen.digestEnd)) seen.digestEnd = hex.end;
    else found.push(hex);
  }
}

function mayBeKey(text: string, { start, end }: Span, run: Span): boolean {
  const hasPrefix = textBefore(text, start, 2) === '0x';
  if (!(hasPrefix || startsWord(text, start, run)) || /[A-Za-z]/.test(text.charAt(end)))
    return false;
  return !NOT_A_KEY.test(text.slice(start, Math.min(end, start + CONTEXT_LENGTH_MAX)));
}

function isDigest(text: string, { start, end }: Span, previousDigestEnd: number): boolean {
  const line = lineBefore(text, start, CONTEXT_LENGTH_MAX);
  if (isCursorName(NAME_BEFORE.exec(line)?.[0] ?? '')) return true;
  if (SECRET_WORD.test(line) && !/\) ?= $/.test(line))
    return /(?:cache|public|pub)[ _-]?key\W+$/i.test(line);
  if (DIGEST_WORD.test(line) || FILE_NAME_BEFORE.test(line)) return true;
  if (CAMEL_CASE_ID.test(line) || isComparedDigest(text, { start, end })) return true;
  if (matchFrom(DIGEST_WORD_AFTER, text, end)) return true;
  if (/(?:^|\/|\\n|^\W*\d*\W*)$/.test(line) && matchFrom(FILE_NAME_AFTER, text, end)) return true;
  if (!ONLY_PUNCTUATION.test(line)) return false;
  // Alone on its line: an item of a list, which the line above introduces or continues.
  const gapLength = start - previousDigestEnd;
  if (gapLength < CONTEXT_LENGTH_MAX && /^["',]+\s+\W*$/.test(textBefore(text, start, gapLength))) {
    return true;
  }
  const above = lineBefore(text, Math.max(0, start - line.length - 1), CONTEXT_LENGTH_MAX);
  return HEADING_END.test(above) && DIGEST_WORD.test(above);
}
