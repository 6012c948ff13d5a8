import type { Span } from '../span.ts';
import { Alphabet, anyOf, endOf, joinPatterns, matchFrom } from '../text.ts';
import { readAssignedSecrets } from './assigned-value-reader.ts';
import { DOCUMENT_TOKEN, DOCUMENT_TYPE } from './reference.rules.ts';
import { classifyName } from './secret-name.rules.ts';
import type { Assignment } from './unquoted-value-reader.ts';

const NAME_LEAD_LENGTH_MAX = 64;
const NAME_CHARACTERS = new Alphabet(/[\w.-]/);
const SEPARATOR_START = new Alphabet(/[\s"'`\\*:=>?,]/);

const CLOSING_QUOTE = /(?:\\{0,3}["'`]\]?|\*\*)?/;
const OPERATOR =
  /[ \t]{0,40}(?::=|=>(?= ?["'])|\?=|=(?![=~>])|:(?!:|\/\/)(?:\*\*(?= ))?)[ \t]{0,40}/;
const SEPARATOR = joinPatterns(
  [
    anyOf([
      // A name and a value side by side, as in Kubernetes, ECS and .NET settings.
      /(?:\\?["'],?\s{0,40}|\r?\n {1,40})\\?["']?[vV]alue\\?["']? ?[:=] ?/,
      // A value on the next line, unless that line opens a mapping.
      /["']?:\r?\n {1,40}(?:- )?(?=["'][^\n]{1,200}["'],?\r?(?:\n|$)|[^\s:(]{6,200}\r?(?:\n|$))(?!"[^"\n]{0,200}":)/,
      /":\r?\n[ \t]{0,40}(?="[^"\n]{1,4096}"(?!:))/,
      // The first item of a list, and YAML's tags and anchors.
      /["']?: ?\[\s{0,40}(?=["'])|["']?: (?:!!str |&\w{1,40} )/,
      // A declaration with a type.
      /: ?(?:&?str|[sS]tring|bytes|SecretStr) ?= ?| string = /,
      joinPatterns([CLOSING_QUOTE, OPERATOR]),
      /(?<=<[\w.:-]{1,80})>(?=[^<\n]{1,4096}<\/)/,
    ]),
  ],
  'y',
);
const LIST_OPENING = /\[\s*$|\n +- $/;
const ITEM_GAP = /["'],\s{0,40}(?=["'])|["']?\r?\n {1,40}- /y;
const FLAG_SEPARATOR = /(?: {1,8}|["'], ?(?=["']))(?!["']?-)/y;
const CALL_SEPARATOR = /["'], ?(?=["'])/y;
const SETTER =
  /(?<=(?:define|[sS]etenv|putenv|set(?:Request)?Header|setProperty|[hH]eaders?\.(?:[sS]et|[aA]dd|append))\( ?["'])/y;
const DIRECTIVE = /(?<=(?:^|\n)(?:ENV|setenv|SetEnv) )|(?<=^|\n)(?:bind|root)pw/y;
const WORD_BEFORE = /(?<=([A-Za-z]{1,16}) )/y;
const TYPED = joinPatterns([/"type": ?"/, DOCUMENT_TYPE, /"/]).source;
const IN_DOCUMENT = new RegExp(`(?<=${TYPED}[^{}]{1,300})token"|token"[^{}]{1,300}${TYPED}`, 'y');
const STARTS_ENTRY = /(?<=(?:^|\n) {0,40}|")/y;
const IN_EXPRESSION = /(?<=\$\{|\? ["']?|\bcase ["']?|arn:\S{0,80}:)/y;
/** Microsoft Graph's name for a cursor. */
const DELTA_CURSOR = /(?<=\/delta(?:\(\))?[?(])token=/y;

/** Reads the value that is given to the secret-sounding name at `position`, in any common syntax. */
export function readAssignmentAt(text: string, position: number, found: Span[]): number {
  const end = NAME_CHARACTERS.runEnd(text, position);
  if (!SEPARATOR_START.has(text.charCodeAt(end))) return end;
  const floor = Math.max(0, position - NAME_LEAD_LENGTH_MAX);
  const assignment = readAssignment(text, NAME_CHARACTERS.runStart(text, position, floor), end);
  const secrets = assignment ? readAssignedSecrets(text, assignment) : [];
  if (assignment && LIST_OPENING.test(assignment.separator))
    readLaterItems(text, assignment, secrets);
  for (const secret of secrets) found.push(secret);
  return secrets.at(-1)?.end ?? end;
}

/** Adds the rest of a list for as long as its items are secrets, as the first was. */
function readLaterItems(text: string, assignment: Assignment, secrets: Span[]): void {
  for (let last = secrets.at(-1); last;) {
    const gap = matchFrom(ITEM_GAP, text, last.end);
    const item = gap ? readAssignedSecrets(text, { ...assignment, valueStart: endOf(gap) }) : [];
    for (const secret of item) secrets.push(secret);
    last = item.at(-1);
  }
}

function readAssignment(text: string, start: number, end: number): Assignment | undefined {
  const separator = readSeparator(text, start, end);
  if (!separator) return undefined;
  const isEscape = text[start - 1] === '\\' && /[nrt]/.test(text.charAt(start));
  const nameStart = isEscape ? start + 1 : start;
  const name = withQualifier(text, nameStart, end);
  const kind = classifyName(name);
  if (/:\r?\n/.test(separator[0]) && !matchFrom(STARTS_ENTRY, text, start)) return undefined;
  if (kind === 'plain' || matchFrom(IN_EXPRESSION, text, start)) return undefined;
  if (matchFrom(DELTA_CURSOR, text, start)) return undefined;
  return { name, kind, nameStart, separator: separator[0], valueStart: endOf(separator) };
}

/** People write names with spaces: "API key" and "public key" differ by the word before. */
function withQualifier(text: string, start: number, end: number): string {
  const name = text.slice(start, end);
  if (name === 'token' && matchFrom(IN_DOCUMENT, text, start)) return DOCUMENT_TOKEN;
  const qualifier = /^(?:[kK]ey|[tT]oken)$/.test(name) && matchFrom(WORD_BEFORE, text, start)?.[1];
  return qualifier ? `${qualifier} ${name}` : name;
}

function readSeparator(text: string, start: number, end: number): RegExpExecArray | null {
  const separator = matchFrom(SEPARATOR, text, end);
  if (separator) return separator;
  if (text[start] === '-' || matchFrom(DIRECTIVE, text, start)) {
    return matchFrom(FLAG_SEPARATOR, text, end);
  }
  const comma = matchFrom(CALL_SEPARATOR, text, end);
  return comma && matchFrom(SETTER, text, start) ? comma : null;
}
