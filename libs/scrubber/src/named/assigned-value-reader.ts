import type { Span } from '../span.ts';
import { endOf, matchFrom } from '../text.ts';
import { findHeaderSecrets } from './header.rules.ts';
import { isSecretLiteral, JUDGED_LENGTH_MAX } from './secret-value.rules.ts';
import { type Assignment, isExpression, readUnquoted } from './unquoted-value-reader.ts';

const OPENING_QUOTE = /[bru]?("""|'''|\\{0,3}["'`])/y;
const BLOCK_SCALAR = /[|>][+-]?\r?\n([ \t]{1,80})(?!-----)(?=\S)/y;
const LINE_END = /[\r\n]|$/g;
const HEADER_END = /[\r\n`"']|\\[nr"]|cookie|authorization|$/gi;
const QUOTING_HEADER_END = /[\r\n`']|\\[nr]|cookie|authorization|$/gi;
const QUOTED_PARAMETER = /(?:[\w-]{1,24} )?[\w.-]{1,32}="\w/y;
// In `"password=" + input + "&"` the quote closes a string; it does not open one.
const BETWEEN_STRINGS = /^\s*[+,.%)]\s|^\s*\+[\w\s.()]*\+\s*$|^[,;)\]}]+(?:\s|$)|^[)\]}][,;)]|^\\$/;

export function readAssignedSecrets(text: string, assignment: Assignment): Span[] {
  const { name, kind, valueStart } = assignment;
  const quoted = readQuoted(text, valueStart);
  if (kind === 'authorization' || kind === 'cookie') {
    const { start, end } = quoted ?? readHeader(text, valueStart);
    const value = text.slice(start, end);
    if (!quoted && isExpression(value.slice(0, JUDGED_LENGTH_MAX))) return [];
    const parts = findHeaderSecrets(kind, value);
    return parts.map((part) => ({ start: start + part.start, end: start + part.end }));
  }
  if (!quoted) return readBlockScalar(text, assignment) ?? readUnquoted(text, assignment);
  const value = text.slice(quoted.start, Math.min(quoted.end, quoted.start + JUDGED_LENGTH_MAX));
  return !BETWEEN_STRINGS.test(value) && isSecretLiteral(kind, name, value) ? [quoted] : [];
}

/** A string that is not closed, as in cut output, ends with its line. */
function readQuoted(text: string, position: number): Span | undefined {
  const opening = matchFrom(OPENING_QUOTE, text, position);
  if (!opening) return undefined;
  const [, quote = ''] = opening;
  const start = endOf(opening);
  for (let end = start; end < text.length; end++) {
    const character = text[end];
    if (character === quote[0] && text.startsWith(quote, end)) return { start, end };
    if (character === '\n' || character === '\r') return { start, end };
    if (character === '\\' && text[end + 1] !== '\n') end++;
  }
  return { start, end: text.length };
}

function readHeader(text: string, start: number): Span {
  const terminator = matchFrom(QUOTED_PARAMETER, text, start) ? QUOTING_HEADER_END : HEADER_END;
  return { start, end: matchFrom(terminator, text, start)?.index ?? text.length };
}

function readBlockScalar(text: string, { name, kind, valueStart }: Assignment): Span[] | undefined {
  const opening = matchFrom(BLOCK_SCALAR, text, valueStart);
  if (!opening) return undefined;
  const lineEnd = (from: number): number => matchFrom(LINE_END, text, from)?.index ?? text.length;
  const start = endOf(opening);
  let end = lineEnd(start);
  if (!isSecretLiteral(kind, name, text.slice(start, end))) return [];
  for (;;) {
    const nextStart = end + (text[end] === '\r' ? 2 : 1);
    if (!text.startsWith(opening[1] ?? ' ', nextStart)) return [{ start, end }];
    end = lineEnd(nextStart);
  }
}
