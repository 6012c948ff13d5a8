import type { Span } from '../span.ts';
import { endOf, looksRandom, matchFrom, textBefore } from '../text.ts';
import { BASE64, endsLine, LINE_GAP, nextLine } from './base64-lines.ts';

const LABEL = 'PRIVATE KEY';
const ARMOUR_LENGTH_MAX = 48;
const LOOSE_BODY_LENGTH_MAX = 32_768;
const BODY_LENGTH_MIN = 8;
const LINE_LENGTH_MIN = 16;

const OPENING = /-{4,5} ?(BEGIN|END) [A-Z\d ]{0,24}$/;
const CLOSING = /(?: BLOCK)? ?-{4,5}/y;
const END_ARMOUR = /-{3,5} ?END [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}/y;
const HEADER = /(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{0,200}/y;
const LINE_ABOVE = new RegExp(String.raw`(?<=([A-Za-z\d+/=]{2,80})${LINE_GAP.source})`, 'dy');
const LONG_BASE64 = /[A-Za-z\d+/]{40,}/g;

/** Finds private keys by their BEGIN or END line. Either may be missing. */
export function findArmouredKeys(text: string, found: Span[]): void {
  for (let at = text.indexOf(LABEL); at !== -1;) {
    const opening = OPENING.exec(textBefore(text, at, ARMOUR_LENGTH_MAX));
    const closing = matchFrom(CLOSING, text, at + LABEL.length);
    let key: Span | undefined;
    if (opening && closing) {
      const armour = { start: at - opening[0].length, end: endOf(closing) };
      key = opening[1] === 'BEGIN' ? keyAfter(text, armour) : lastLineBefore(text, armour);
    }
    if (key) found.push(key);
    at = text.indexOf(LABEL, key?.end ?? at + 1);
  }
}

function keyAfter(text: string, armour: Span): Span | undefined {
  let position = armour.end;
  let bodyLength = 0;
  let bodyEnd: number | undefined;
  for (;;) {
    const line = nextLine(text, position) ?? nextWord(text, position);
    const ending = matchFrom(END_ARMOUR, text, line.start);
    if (ending && bodyLength >= BODY_LENGTH_MIN) return { start: armour.start, end: endOf(ending) };
    const header = matchFrom(HEADER, text, line.start);
    position = header ? endOf(header) : line.end;
    if (header) continue;
    const length = line.end - line.start;
    const isLong = length >= LINE_LENGTH_MIN;
    if (length === 0 || !(isLong || endsLine(text, position) || text.startsWith(' -', position))) {
      break;
    }
    bodyLength += length;
    const isTail = position === text.length || text[position - 1] === '=';
    if (isLong || isTail) bodyEnd = position;
  }
  const end = looseKeyEnd(text, armour.end) ?? bodyEnd;
  return end === undefined ? undefined : { start: armour.start, end };
}

/** An unquoted shell expansion turns a key's line breaks into spaces. */
function nextWord(text: string, position: number): Span {
  const start = text[position] === ' ' ? position + 1 : position;
  return { start, end: BASE64.runEnd(text, start) };
}

/** A key between both armour lines, whatever else stands between its lines (log prefixes, tags). */
function looseKeyEnd(text: string, from: number): number | undefined {
  const window = text.slice(from, from + LOOSE_BODY_LENGTH_MAX);
  const dashes = window.indexOf('----');
  const ending = dashes === -1 ? null : matchFrom(END_ARMOUR, window, dashes);
  if (!ending) return undefined;
  const lines = window.slice(0, dashes).match(LONG_BASE64) ?? [];
  return lines.some(looksRandom) ? from + endOf(ending) : undefined;
}

/** The last line of a key is short, so only the END line below it gives it away. */
function lastLineBefore(text: string, armour: Span): Span | undefined {
  const above = matchFrom(LINE_ABOVE, text, armour.start)?.indices?.[1];
  if (!above) return undefined;
  const [lineStart, end] = above;
  const start = text[lineStart - 1] === '\\' ? lineStart + 1 : lineStart;
  // A whole last line has a multiple of four characters; prose that names the armour does not.
  const line = text.slice(start, end);
  if (
    /^[A-Za-z][a-z]*$/.test(line) &&
    (line.length % 4 !== 0 || /[A-Za-z'] $/.test(textBefore(text, start, 2)))
  )
    return undefined;
  return end - start >= 2 ? { start, end: armour.end } : undefined;
}
