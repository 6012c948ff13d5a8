import type { ScannedText } from '../scanned-text.ts';
import type { Span } from '../span.ts';
import { Alphabet, endOf, matchFrom } from '../text.ts';
import { type KeyFormat, VENDOR_FORMATS } from './vendor-formats.ts';

const START_LENGTH = 3;
const START_STEP_BITS = 6;
const START_MASK = 2 ** (START_LENGTH * START_STEP_BITS) - 1;
const REACH = { nowhere: 0, wordStart: 1, anywhere: 2 };
const MARKER_PADDING = Buffer.from(
  'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-~.',
);
const LETTERS_AND_DIGITS = new Alphabet(/[A-Za-z\d]/);
const AFTER_ESCAPE = /(?<=\\[nrt]|%[\dA-Fa-f]{2}|\\u[\dA-Fa-f]{4}|[[;]\d{0,3}[mK])/y;
const ESCAPE_LENGTH_MAX = 5;
const AWS_KEY_ID = /^A[KS]IA/;
const AWS_SECRET_NEXT = /["']?[\s,:;|]{1,8}["']?([A-Za-z\d+/]{40})(?![\w+/=])/y;

interface Candidate {
  marker: string;
  format: KeyFormat;
  pattern: RegExp;
}

/** Formats by the first three characters of their markers: most positions cost one look-up. */
const candidatesByStart = new Map<number, Candidate[]>();
const reachByStart = new Uint8Array(START_MASK + 1);

for (const format of Object.values(VENDOR_FORMATS)) {
  const pattern = compile(format);
  const reach = isAnywhere(format) ? REACH.anywhere : REACH.wordStart;
  for (const marker of format.markers.split(' ')) {
    for (const start of startsOf(marker)) {
      const candidates = candidatesByStart.get(start) ?? [];
      candidatesByStart.set(start, [...candidates, { marker, format, pattern }]);
      reachByStart[start] = Math.max(reach, reachByStart[start] ?? REACH.nowhere);
    }
  }
}

/** Finds vendors' keys and JWTs in one run of key characters. */
export function findVendorKeys({ text, bytes }: ScannedText, run: Span, found: Span[]): void {
  let start = roll(roll(0, bytes[run.start] ?? 0), bytes[run.start + 1] ?? 0);
  let resumeAt = run.start;
  for (let position = run.start, last = run.end - START_LENGTH; position <= last; position++) {
    start = roll(start, bytes[position + START_LENGTH - 1] ?? 0);
    const reach = reachByStart[start];
    if (reach === REACH.nowhere || position < resumeAt) continue;
    const isWordStart = startsWord(text, position, run);
    if (reach === REACH.wordStart && !isWordStart) continue;
    for (const candidate of candidatesByStart.get(start) ?? []) {
      const key = (isWordStart || isAnywhere(candidate.format)) && keyAt(text, position, candidate);
      if (!key) continue;
      found.push(
        { start: Math.max(key.start, run.start), end: key.end },
        ...companionsOf(text, key),
      );
      resumeAt = key.end;
      break;
    }
  }
}

/** A word also starts after an escape such as `\n`, `%20` or a terminal colour. */
export function startsWord(text: string, position: number, run: Span): boolean {
  if (position === run.start || !LETTERS_AND_DIGITS.has(text.charCodeAt(position - 1))) return true;
  if (position - run.start > ESCAPE_LENGTH_MAX) return false;
  return matchFrom(AFTER_ESCAPE, text, position) !== null;
}

function keyAt(
  text: string,
  position: number,
  { marker, format, pattern }: Candidate,
): Span | undefined {
  if (!text.startsWith(marker, position)) return undefined;
  const match = matchFrom(pattern, text, position + marker.length);
  if (!match) return undefined;
  const start = format.keepsMarker ? match.index : position - (match[1]?.length ?? 0);
  return { start, end: endOf(match) };
}

/** An AWS secret key has no marker, but it often follows its key id, as in the console's CSV. */
function companionsOf(text: string, key: Span): Span[] {
  if (!AWS_KEY_ID.test(text.slice(key.start, key.end))) return [];
  const match = matchFrom(AWS_SECRET_NEXT, text, key.end);
  return match?.[1] ? [{ start: endOf(match) - match[1].length, end: endOf(match) }] : [];
}

function isAnywhere({ anywhere = false, lead }: KeyFormat): boolean {
  return anywhere || lead !== undefined;
}

function roll(start: number, byte: number): number {
  return ((start << START_STEP_BITS) ^ byte) & START_MASK;
}

/** A marker of two characters is entered once for each character that may follow it. */
function startsOf(marker: string): number[] {
  const start = Buffer.from(marker.slice(0, START_LENGTH)).reduce(roll, 0);
  return marker.length >= START_LENGTH
    ? [start]
    : [...MARKER_PADDING].map((byte) => roll(start, byte));
}

/** The expression to try just after a marker. The markers of a format with a lead are equally long. */
function compile({ markers, body, lead }: KeyFormat): RegExp {
  const [marker = ''] = markers.split(' ');
  const behind = lead ? `(?<=(${lead.source}).{${marker.length}})` : '';
  // V8 keeps a stack entry for each character of `x{n,}`, and none for `x{n}x*`.
  const ahead = body.source.replace(/(\[[^[\]]+\]|\\w)\{(\d+),\}/g, '$1{$2}$1*');
  return new RegExp(`${behind}(?:${ahead})`, 'y');
}
