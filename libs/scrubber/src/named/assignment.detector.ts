import type { Span } from '../span.ts';
import { Alphabet, anyOf, endOf, joinPatterns, matchFrom } from '../text.ts';
import { type Assignment, readAssignedSecrets } from './assigned-value.reader.ts';
import { classifyName, SECRET_STEM } from './secret-name.rule.ts';

const NAME_LEAD_LENGTH_MAX = 64;
const NAME_CHARACTERS = new Alphabet(/[\w.-]/);

const STEM = new RegExp(SECRET_STEM.source, 'gi');
const CLOSING_QUOTE = /(?:\\{0,3}["'`]\]?|\*\*)?/;
const SEPARATOR = joinPatterns(
  [
    anyOf([
      // A name and a value side by side, as in Kubernetes, ECS and .NET settings.
      /\\?["']?,?\s{1,40}\\?["']?[vV]alue\\?["']? ?[:=] ?|\\?",\\?"[vV]alue\\?":/,
      // A declaration with a type.
      /: ?(?:&?str|[sS]tring|bytes|SecretStr) ?= ?| string = /,
      joinPatterns([
        CLOSING_QUOTE,
        /[ \t]{0,40}(?::=|=>|\?=|=(?![=~>])|:(?!:|\/\/)(?:\*\*(?= ))?)[ \t]{0,40}/,
      ]),
      />/,
    ]),
  ],
  'y',
);
const FLAG_SEPARATOR = /(?: {1,8}|["'], ?(?=["']))(?!["']?-)/y;
const CALL_SEPARATOR = /["'], ?(?=["'])/y;
const SETTER =
  /(?<=(?:define|[sS]etenv|putenv|set(?:Request)?Header|setProperty|[hH]eaders?\.(?:[sS]et|[aA]dd|append))\( ?["'])/y;

/** Finds values that are given to secret-sounding names, in any of the common syntaxes. */
export function findAssignedSecrets(text: string, found: Span[]): void {
  let position = 0;
  for (let stem = matchFrom(STEM, text, 0); stem; stem = matchFrom(STEM, text, position)) {
    position = NAME_CHARACTERS.runEnd(text, endOf(stem));
    const floor = Math.max(0, stem.index - NAME_LEAD_LENGTH_MAX);
    const name = { start: NAME_CHARACTERS.runStart(text, stem.index, floor), end: position };
    const assignment = readAssignment(text, name);
    if (!assignment) continue;
    for (const span of readAssignedSecrets(text, assignment)) {
      found.push(span);
      position = span.end;
    }
  }
}

function readAssignment(text: string, { start, end }: Span): Assignment | undefined {
  const separator = readSeparator(text, start, end);
  if (!separator) return undefined;
  const isEscape = text[start - 1] === '\\' && /[nrt]/.test(text.charAt(start));
  const nameStart = isEscape ? start + 1 : start;
  const name = text.slice(nameStart, end);
  const kind = classifyName(name);
  if (kind === 'plain') return undefined;
  if (separator[0] === '>' && text[start - 1] !== '<') return undefined;
  // The shell's working directory, and defaults in its expansions.
  if (/^(?:OLD)?PWD$/.test(name) && text[end + 1] === '/') return undefined;
  if (text.startsWith('${', start - 2) && start >= 2) return undefined;
  return { name, kind, nameStart, separator: separator[0], valueStart: endOf(separator) };
}

function readSeparator(text: string, start: number, end: number): RegExpExecArray | null {
  const separator = matchFrom(SEPARATOR, text, end);
  if (separator) return separator;
  if (text.startsWith('--', start)) return matchFrom(FLAG_SEPARATOR, text, end);
  const comma = matchFrom(CALL_SEPARATOR, text, end);
  return comma && matchFrom(SETTER, text, start) ? comma : null;
}
