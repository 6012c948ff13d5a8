import type { Span } from '../span.ts';
import { endOf, lineBefore, looksRandom, matchFrom } from '../text.ts';
import { classifyName, type NameKind } from './secret-name.rule.ts';
import { findHeaderSecrets, isSecretLiteral, JUDGED_LENGTH_MAX } from './secret-value.rule.ts';

/** A secret-sounding name, and where the value that it is given starts. */
export interface Assignment {
  name: string;
  kind: NameKind;
  nameStart: number;
  separator: string;
  valueStart: number;
}

const QUOTED_LENGTH_MAX = 16_384;
const HEADER_LENGTH_MAX = 8_192;
const MARGIN_LENGTH_MAX = 80;

const OPENING_QUOTE = /[bru]?("""|'''|\\{0,3}["'`])/y;
const BLOCK_SCALAR = /[|>][+-]?\r?\n([ \t]{1,80})(?=\S)/y;
// Where an unquoted value ends depends on the syntax around it.
const UNTIL_SPACE = /\s|\\[nr"]|["'`](?![A-Za-z\d])|\x1b|$/g;
const UNTIL_PARAMETER = /[\s&#"'`<>)\\]|$/g;
const UNTIL_SEMICOLON = /[\s;"'`]|\\[nr"]|$/g;
const UNTIL_TAG = /[<\r\n]|$/g;
const UNTIL_COMMENT = /[\r\n]| [#;]|\\n|$/g;
const UNTIL_HEADER_END = /[\r\n`]|\\[nr"]|(?<!=)["'](?!, ?\w+=)|$/g;

const LINE_MARGIN = /^(?:\s*\d+[\t:|→])?[\s#+>-]*(?:export |set |ENV )?["']?$|\\n *$/;
const EXPRESSION = /^[!&*@-]{0,2}[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*(?:[([<]|$)/;

export function readAssignedSecrets(text: string, assignment: Assignment): Span[] {
  const { name, kind, valueStart } = assignment;
  const quoted = readQuoted(text, valueStart) ?? readBlockScalar(text, valueStart);
  if (kind === 'authorization' || kind === 'cookie') {
    const { start, end } = quoted ?? readHeader(text, valueStart);
    const parts = findHeaderSecrets(name, text.slice(start, end)) ?? [];
    if (!quoted && isCode(text.slice(start, end).replace(/[,;]$/, ''))) return [];
    return parts.map((part) => ({ start: start + part.start, end: start + part.end }));
  }
  if (!quoted) return readUnquoted(text, assignment);
  const value = text.slice(quoted.start, quoted.end);
  // In `"password=" + input + "&"` the quote closes a string; it does not open one.
  if (/^\s*[+,.%)]\s|^\s*\+.*\+\s*$|^[,;)\]}]+(?:\s|$)/.test(value.slice(0, JUDGED_LENGTH_MAX)))
    return [];
  return isSecretLiteral(kind, name, value) ? [quoted] : [];
}

export function readQuoted(text: string, position: number): Span | undefined {
  const opening = matchFrom(OPENING_QUOTE, text, position);
  if (!opening) return undefined;
  const [, quote = ''] = opening;
  const start = endOf(opening);
  const limit = Math.min(text.length, start + QUOTED_LENGTH_MAX);
  for (let end = start; end < limit; end++) {
    const character = text[end];
    if (character === quote[0] && text.startsWith(quote, end)) return { start, end };
    if (character === '\n' || character === '\r') return { start, end };
    if (character === '\\') end++;
  }
  return { start, end: limit };
}

function readBlockScalar(text: string, position: number): Span | undefined {
  const opening = matchFrom(BLOCK_SCALAR, text, position);
  if (!opening || text.startsWith('-----', endOf(opening))) return undefined;
  const continuation = `\n${opening[1]}`;
  const start = endOf(opening);
  const block = text.slice(start, start + QUOTED_LENGTH_MAX);
  let end = block.indexOf('\n');
  while (end !== -1 && block.startsWith(continuation, end)) end = block.indexOf('\n', end + 1);
  return { start, end: start + (end === -1 ? block : block.slice(0, end)).trimEnd().length };
}

function readHeader(text: string, start: number): Span {
  const line = text.slice(start, start + HEADER_LENGTH_MAX);
  const length = matchFrom(UNTIL_HEADER_END, line, 0)?.index ?? 0;
  return { start, end: start + length };
}

function readUnquoted(text: string, assignment: Assignment): Span[] {
  const { name, kind, nameStart, separator, valueStart: start } = assignment;
  const margin = lineBefore(text, nameStart, MARGIN_LENGTH_MAX);
  const startsLine = LINE_MARGIN.test(margin);
  const sample = text.slice(start, start + JUDGED_LENGTH_MAX);
  const terminator = chooseTerminator(assignment, margin, startsLine, sample);
  const raw = sample.slice(0, matchFrom(terminator, sample, 0)?.index).trimEnd();
  const isVariable = separator === '=' && /^[A-Z][A-Z\d_]*$/.test(name);
  const value = isVariable && startsLine ? raw.replace(/[,;]$/, '') : withoutClosers(raw);
  const isData =
    isVariable || name.startsWith('--') || ![UNTIL_SPACE, UNTIL_COMMENT].includes(terminator);
  if (!isSecretLiteral(kind, name, value)) return [];
  if (isData ? isReference(value) : !isLiteral(assignment, margin, value, sample)) return [];
  if (raw.length < JUDGED_LENGTH_MAX) return [{ start, end: start + value.length }];
  return [{ start, end: matchFrom(terminator, text, start)?.index ?? text.length }];
}

function chooseTerminator(
  { name, kind, separator }: Assignment,
  margin: string,
  startsLine: boolean,
  sample: string,
): RegExp {
  if (separator === '>') return UNTIL_TAG;
  if (separator === '=' && /(?:[?&]|&amp;)$/.test(margin)) return UNTIL_PARAMETER;
  if (separator === '=' && /^[^\s&]+&\w+=/.test(sample)) return UNTIL_PARAMETER;
  if (separator === '=' && (/; ?$/.test(margin) || /^[^\s;]+;[\w ]+=/.test(sample)))
    return UNTIL_SEMICOLON;
  const mayHoldSpaces = startsLine && kind === 'password' && !name.startsWith('-');
  const isPhrase = /^[A-Za-z\d]+(?: [A-Za-z\d!]+){2,7}\r?(?:\n|$)/.test(sample);
  return mayHoldSpaces && isPhrase ? UNTIL_COMMENT : UNTIL_SPACE;
}

/** Drops punctuation that belongs to the sentence or the call around a value. */
function withoutClosers(value: string): string {
  const closers = /[([{]/.test(value) ? ',;.:' : ',;.:)]}';
  let end = value.length;
  while (end > 0 && closers.includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}

function isCode(value: string): boolean {
  const expression = EXPRESSION.exec(value.slice(0, JUDGED_LENGTH_MAX))?.[0];
  return expression !== undefined && /[.([<:>]/.test(expression) && !isScrambled(expression);
}

function isScrambled(value: string): boolean {
  return /\d[A-Za-z]/.test(value) && looksRandom(value) && value.length >= 12;
}

function isReference(value: string): boolean {
  return isCode(value) && (/[)\]]$|[([]$/.test(value) || !/\d/.test(value));
}

/** Outside env files and URLs, an unquoted word after a name may as well be source code or prose. */
function isLiteral(
  { name, kind, separator }: Assignment,
  margin: string,
  value: string,
  sample: string,
): boolean {
  if (/^[([{<!*&|/\\=]/.test(value) && !isScrambled(value)) return false;
  if (isCode(value) && !/^[A-Za-z]+\d+[([<]\w|\d[!#%^]/.test(value)) return false;
  if (/^-?[\d._]+$|^0x[\da-f]{1,8}$/i.test(value))
    return kind === 'password' && /^\d{4,}$/.test(value);
  const rest = sample.slice(value.length);
  const isWord = /^[A-Za-z_$][A-Za-z_$-]*$|^[A-Za-z\d ]+ [A-Za-z\d!]+$/.test(value);
  if (!isWord) {
    const isNumberedName = /^[A-Za-z_]+\d$|^[A-Za-z]+(?:8|16|32|64|256)[A-Za-z]*$/.test(value);
    const isCodeLike = classifyName(value) !== 'plain' || /^u?int|^utf|^base/i.test(value);
    return (
      !(isNumberedName && isCodeLike && /^[,;)]/.test(rest)) && /\d|[!@#%^&*+/=]|[^ -~]/.test(value)
    );
  }
  if (value.length >= 16 && looksRandom(value)) return true;
  if (!/^ *(?:[\r\n#]|\\n|$)/.test(rest)) return false;
  const isIdentifier = /^[_$]|_|[a-z][A-Z]|^[A-Z]/.test(value);
  if (
    isIdentifier &&
    (classifyName(value) !== 'plain' || (/^\s/.test(margin) && separator.includes('=')))
  )
    return false;
  if (separator.includes(':')) return LINE_MARGIN.test(margin) && !separator.includes('=');
  const isKeywordArgument = separator === '=';
  return isKeywordArgument || (margin === '' && !/^(?:self|this)\./.test(name));
}
