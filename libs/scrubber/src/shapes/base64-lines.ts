import type { Span } from '../span.ts';
import { Alphabet, endOf, joinPatterns, matchFrom } from '../text.ts';

export const BASE64 = new Alphabet(/[A-Za-z\d+/=]/);

/** A line break, real or escaped, with the quotes and joins that source code puts before it. */
const BREAK = /(?:["'`,;+. \t\\]{0,6}?(?:\r?\n|\r|\\{1,4}[rn]|&#(?:10|13|xA|xD);)){1,4}/;

/** What tools put before a line: a file name, a line number, indentation, a quote or a mark. */
const MARGIN =
  /(?:[\w./-]{1,80}(?:[:-]\d{1,9}[:-]|\.\w{1,8}:)|[ \t]{0,12}\d{1,9}(?:[\t:|→-]| {1,2}\|?))?[ \t]{0,80}(?:(?:[#>*]|-(?!---[- ]?[A-Z])|\/\/ |\+(?= |----))[ \t]{0,80})?(?:b?\\?["'`])?/;

export const LINE_GAP = joinPatterns([BREAK, MARGIN]);
const NEXT_LINE = joinPatterns([LINE_GAP], 'y');
const LINE_START = new RegExp(String.raw`(?<=(?:^|[\r\n]|\\[rn])${MARGIN.source})`, 'y');
const LINE_END = /[ \t]{0,8}(?:[\r\n]|\\{1,4}[rn]|\\?["'`]|\\?$)/y;

/** The base64 that starts the line after `position`; empty if that line starts otherwise. */
export function nextLine(text: string, position: number): Span | undefined {
  const gap = matchFrom(NEXT_LINE, text, position);
  return gap ? { start: endOf(gap), end: BASE64.runEnd(text, endOf(gap)) } : undefined;
}

export function startsLine(text: string, position: number): boolean {
  return matchFrom(LINE_START, text, position) !== null;
}

export function endsLine(text: string, position: number): boolean {
  return matchFrom(LINE_END, text, position) !== null;
}
