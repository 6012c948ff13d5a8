import type { Span } from '../span.ts';
import { anyOf, lineBefore, matchFrom } from '../text.ts';
import { classifyName, type NameKind } from './secret-name.rules.ts';
import {
  isGenerated,
  isScrambled,
  isSecretLiteral,
  JUDGED_LENGTH_MAX,
} from './secret-value.rules.ts';

/** A secret-sounding name, and where the value that it is given starts. */
export interface Assignment {
  name: string;
  kind: NameKind;
  nameStart: number;
  separator: string;
  valueStart: number;
}

/** What surrounds a value: the line before its name, and the text after the value. */
interface Surroundings {
  margin: string;
  rest: string;
}

const WORD_TOKEN_LENGTH_MIN = 8;
const MARGIN_LENGTH_MAX = 80;

// Where a value ends depends on the syntax around it.
const UNTIL = {
  space: /[\s\x00\x1b]|\\[nr"]|["'`](?![A-Za-z\d])|[,;][A-Za-z_][\w.-]{0,24}[=:]|$/g,
  whitespace: /[\s\x00\x1b]|\\n|$/g,
  parameter: /[\s&#"'`<>)\\]|$/g,
  semicolon: /[\s;"'`]|\\[nr"]|$/g,
  tag: /[<\r\n]|$/g,
  lineEnd: /[\r\n]|$/g,
};

// What grep, `cat -n` and file viewers put before a line.
const LINE_LABEL = /^(?:[\w./-]+:\d+:|[\w./-]*\.\w+:|\s*\d+[\t:|→])/;
const LINE_MARGIN = /^[\s#+>-]*(?:export |set |ENV )?["']?$|\\n *$/;
const ENV_MARGIN = /^(?:export |\+| *- )?$/;
const PHRASE = /^[A-Za-z\d]+(?: [A-Za-z\d!]+){2,7}\r?(?:\n|$)/;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const EXPRESSION = anyOf([
  /^[!&*@-]{0,2}[A-Za-z_$][\w$]*(?:(?:\??\.#?|::|->)[A-Za-z_$][\w$]*)+(?:[([,;)}!?|&\s]|$)/,
  /^[!&*@-]{0,2}[A-Za-z_$][\w$]*(?:[([](?:["'`]|$|[\w$.\s-]*[,)\]([:=])|<\w+[,>[<]|\[\]|!\()/,
  /^[a-z](?:64|32)?[A-Za-z_]{5,64}\(|^!![a-z]/,
  /^[\w$]{1,3}(?:[)}\]]{2}|=>|[)}\]][,;=]|\|\||&&)/,
]);

export function readUnquoted(text: string, assignment: Assignment): Span[] {
  const { name, kind, nameStart, valueStart: start } = assignment;
  const margin = lineBefore(text, nameStart, MARGIN_LENGTH_MAX).replace(LINE_LABEL, '');
  const sample = text.slice(start, start + JUDGED_LENGTH_MAX);
  const terminator = chooseTerminator(assignment, margin, sample);
  const raw = sample.slice(0, matchFrom(terminator, sample, 0)?.index);
  const value = terminator === UNTIL.whitespace ? raw.replace(/[,;]$/, '') : withoutClosers(raw);

  const isCodeOrProse = terminator === UNTIL.space || terminator === UNTIL.lineEnd;
  const isData = !isCodeOrProse || isVariable(assignment) || name.startsWith('--');
  // No lexer's token is set through the environment, a flag or a URL.
  const isCredential = kind === 'token' && isData && value.length >= WORD_TOKEN_LENGTH_MIN;
  if (!isSecretLiteral(isCredential ? 'password' : kind, name, value)) return [];
  const isSecret = isData
    ? !isReference(raw, terminator === UNTIL.whitespace)
    : isLiteral(assignment, value, { margin, rest: sample.slice(value.length) });
  if (!isSecret) return [];
  if (raw.length < JUDGED_LENGTH_MAX) return [{ start, end: start + value.length }];
  return [{ start, end: matchFrom(terminator, text, start)?.index ?? text.length }];
}

/** Whether text starts like source code: a member, a call, an index or a generic type. */
export function isExpression(text: string): boolean {
  const expression = EXPRESSION.exec(text)?.[0];
  if (expression === undefined) return false;
  return /\.[a-z_]+\($/.test(expression) || !expression.split(/\W/).some(isGenerated);
}

function isVariable({ name, separator }: Assignment): boolean {
  return (separator === '=' || separator === ' ') && /^[A-Z][A-Z\d_]*$/.test(name);
}

function isReference(value: string, isEnvFile: boolean): boolean {
  if (!isExpression(value)) return false;
  if (/^[\w.]+[([](?:["']|[A-Za-z_.]*(?:[)\]],?)?$)/.test(value)) return true;
  return !isEnvFile && !/^[\w.]*\d/.test(value);
}

function chooseTerminator(assignment: Assignment, margin: string, sample: string): RegExp {
  const { name, kind, separator } = assignment;
  if (isVariable(assignment) && ENV_MARGIN.test(margin) && !PHRASE.test(sample))
    return UNTIL.whitespace;
  if (separator === '>') return UNTIL.tag;
  if (separator === '=') {
    if (/(?:[^&]&|\?|&amp;)$/.test(margin) || /^[\w%.+/=~-]+&\w+=/.test(sample))
      return UNTIL.parameter;
    if (/=[^=;]*; ?$/.test(margin) || /^[^\s;]+;[\w ]+=/.test(sample)) return UNTIL.semicolon;
  }
  const mayHoldSpaces = kind === 'password' && !name.startsWith('-') && LINE_MARGIN.test(margin);
  return mayHoldSpaces && PHRASE.test(sample) ? UNTIL.lineEnd : UNTIL.space;
}

/** Drops punctuation that belongs to the sentence or the call around a value. */
function withoutClosers(value: string): string {
  const closers = /[([{]/.test(value) ? ',;.:' : ',;.:)]}';
  let end = value.length;
  while (end > 0 && closers.includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}

/** Outside env files, flags and URLs, what follows a name may as well be source code or prose. */
function isLiteral(assignment: Assignment, value: string, around: Surroundings): boolean {
  if (
    /^(?:[([{<|\\=]|[!*&]{1,2}[A-Za-z_(-]+$|\/.*[[\\^(/]|\d\*)/.test(value) &&
    !isGenerated(value)
  )
    return false;
  if (isExpression(value + around.rest.charAt(0))) return false;
  if (/^-?[\d._]+$|^0x[\da-f]{1,8}$/i.test(value)) {
    return assignment.kind === 'password' && /^\d{4,}$/.test(value);
  }
  if (assignment.kind === 'hint' && /Key[A-Z]|Private|_(?:key|signature)/.test(value)) return false;
  if (isScrambled(value)) return true;
  if (!/\d|[!@#%^&*+/=]|[^ -~]/.test(value)) return isWordLiteral(assignment, value, around);
  if (!IDENTIFIER.test(value)) return true;
  // An identifier with a digit in it, which passwords often are.
  const isTerminated = /^(?:[,;)]| [|&?=+])/.test(around.rest);
  const isCompound = /_|\$|[a-z\d][A-Z]/.test(value) || classifyName(value) !== 'plain';
  const isSpacedAssignment = assignment.separator.includes(' =') && around.margin !== '';
  const isNumberedName = /^[A-Za-z_]+\d$/.test(value) && isSpacedAssignment && isCompound;
  return (
    !(isTerminated && (isCompound || isSpacedAssignment)) &&
    !isNumberedName &&
    !/^u?int\d/i.test(value)
  );
}

/** A word counts only where it fills the rest of a line that reads like configuration. */
function isWordLiteral(
  { name, separator }: Assignment,
  value: string,
  around: Surroundings,
): boolean {
  const isKeywordArgument = separator === '=' && !/[(,]/.test(around.margin);
  const ending = isKeywordArgument ? /^(?:[\s"']|\\n|$)/ : /^ *(?:[\r\n#]|\\n|$)/;
  if (!ending.test(around.rest)) return false;
  const isCompound = /^[_$]|_|[a-z][A-Z]|^[A-Z]/.test(value) && IDENTIFIER.test(value);
  if (isCompound && classifyName(value) !== 'plain') return false;
  if (/value|\n/i.test(separator)) return true;
  if (!separator.includes('=')) return LINE_MARGIN.test(around.margin);
  if (isKeywordArgument) return !/^\s+$/.test(around.margin) || !isCompound;
  return (
    around.margin === '' &&
    !separator.includes(':') &&
    !/^(?:self|this)\./.test(name) &&
    !value.includes('_')
  );
}
