import { REDACTED, type Span } from '../span.ts';
import { anyOf, endOf, looksRandom, wordSet } from '../text.ts';
import { classifyName, type NameKind, wordsOf } from './secret-name.rule.ts';

/** A value is judged by its start, which keeps the work for each name constant. */
export const JUDGED_LENGTH_MAX = 200;
const PASSWORD_LENGTH_MIN = 3;
const TOKEN_LENGTH_MIN = 6;
const GENERATED_LENGTH_MIN = 16;

const PLACEHOLDER = anyOf([
  /^\$(?:[{(]|[A-Z_][A-Z\d_]*$|[a-z_][a-zA-Z_.]*$|\d$|env:)|\$\{|\{\{|#\{|^<%|^%\(|^%[sdrvq]$|^%\w+%$/,
  /^<[^>]*(?:>|$)|^\{[\w.!:[\]()]*\}|^\[[A-Za-z _-]*\]$|^__\w+__$/,
  /^[^A-Za-z\d\u00c0-\u1fff\u3040-\uffff]*$|^[xX*._-]+$|(?:\.\.\.|…|\*\*\*|[xX]{6})$/,
  /^(?:your|YOUR|Your|insert|INSERT|replace|REPLACE)[A-Z _-]|[ _-](?:here|HERE)$/,
  /^(?:env|vault|op|file|secret|secrets|arn|ref):\S|^os\.environ|^process\.env|^ENC\[/,
]);
const LOCATION =
  /^(?:https?:\/\/|\.{1,2}\/|~\/|[A-Z]:\\|\/(?:[a-z][a-z\d._-]*(?:\/|$)){2})|\.(?:pem|key|json|txt|ya?ml|[cm]?[jt]s|py)$/;
const VERSION_RANGE = /^[~^<>=v ]{0,3}\d{1,4}\.[\dx]{1,4}(?:\.[\dx]{1,4}|$)/;
const CONSTANT_NAME = /^[A-Z]+(?:_[A-Z]+)+$/;
const CREDENTIAL_NAME =
  /key|auth|api|access|refresh|bot|secret|bearer|session|git|npm|slack|vault/i;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

const NON_VALUES = wordSet(`true false yes no on off none null nil undefined empty unset required
  optional string str bytes int number boolean bool any unknown object text redacted hidden masked
  include omit same-origin inherit read write default auto enabled disabled await new function not`);
const PROSE_WORDS = wordSet(`a an the to of for is are be if in or and with that this your you not
  must should will when from by as it was has can use used enter please password invalid required`);

const SCHEME =
  /^(?:Bearer|Basic|Token|Bot|Digest|Negotiate|NTLM|OAuth|Api-?Key|Key|SSWS|DPoP|[A-Z][\w-]{1,24}) +(?=\S)/i;
const COOKIE = /(?:^|[; ])([\w.-]{1,80})=([^;\s]+)/g;
const COOKIE_ATTRIBUTES = wordSet('path domain expires max-age samesite version comment priority');

export function isPlaceholder(value: string): boolean {
  return value.includes(REDACTED) || PLACEHOLDER.test(value) || NON_VALUES.has(value.toLowerCase());
}

/** Whether a literal, given under a name of this kind, is a secret. */
export function isSecretLiteral(kind: NameKind, name: string, literal: string): boolean {
  const value = literal.slice(0, JUDGED_LENGTH_MAX);
  if (kind === 'plain' || value.length < PASSWORD_LENGTH_MIN) return false;
  if (kind === 'hint') return isGenerated(value) && !isIdentifierOf(name, value);
  if (isPlaceholder(value) || LOCATION.test(value) || VERSION_RANGE.test(value)) return false;
  if (isProse(value) || namesItself(name, value)) return false;
  if (kind === 'password') return true;
  if (value.length < TOKEN_LENGTH_MIN || /^\S+ /.test(value.replace(SCHEME, ''))) return false;
  // Lexers have tokens too, and theirs are words. A qualified name leaves no such doubt.
  return CREDENTIAL_NAME.test(name) || /\d/.test(value) || isGenerated(value);
}

export function isGenerated(value: string): boolean {
  if (value.length < GENERATED_LENGTH_MIN || !/^[\w+/=.~%:-]+$/.test(value)) return false;
  if (!/[A-Za-z]/.test(value) || !/\d|[a-z][A-Z]{2}/.test(value)) return false;
  return looksRandom(value) && !isPlaceholder(value) && !LOCATION.test(value);
}

/** A bare `key` or `session` usually names a record, with a UUID or a path for its value. */
function isIdentifierOf(name: string, value: string): boolean {
  if (name === name.toUpperCase()) return false;
  return (
    UUID.test(value) ||
    /:|\.\w{2,4}$/.test(value) ||
    (value.match(/[_/-]/g) ?? []).length * 8 > value.length
  );
}

export function isProse(value: string): boolean {
  if (!value.includes(' ')) return false;
  const words = value.toLowerCase().split(/[ ,.:]+/);
  return /[:.?] ?$/.test(value) || words.some((word) => PROSE_WORDS.has(word));
}

/** `PASSWORD_FIELD = "password"` and `token: "GITHUB_TOKEN"` say where a secret is, not what. */
function namesItself(name: string, value: string): boolean {
  if (!/^[A-Za-z_. :-]+$/.test(value)) return false;
  if (CONSTANT_NAME.test(value) && classifyName(value) !== 'plain') return true;
  return wordsOf(name).join('').endsWith(wordsOf(value).join('')) && !/_PASS/.test(name);
}

/** The secret parts of a header that has structure; undefined for any other name. */
export function findHeaderSecrets(name: string, value: string): Span[] | undefined {
  const kind = classifyName(name);
  if (kind === 'cookie') return findCookieValues(value);
  if (kind !== 'authorization') return undefined;
  const scheme = SCHEME.exec(value);
  const start = scheme ? endOf(scheme) : 0;
  const hasParameters = /^\w+=[^=]/.test(value.slice(start, start + JUDGED_LENGTH_MAX));
  const credential = hasParameters
    ? value.slice(start)
    : (/^\S*/.exec(value.slice(start))?.[0] ?? '');
  const judged = credential.slice(0, JUDGED_LENGTH_MAX);
  if (judged.length < 4 || isPlaceholder(judged) || CONSTANT_NAME.test(judged)) return [];
  const isKnownScheme = /^(?:bearer|basic|token|bot) /i.test(value);
  const isWord = /^[A-Za-z]?[a-z]{1,10}[.,:]?$|^[A-Z]+$/.test(judged);
  const isSecret = isKnownScheme ? !isWord : /\d/.test(judged) || isGenerated(judged);
  return isSecret ? [{ start, end: start + credential.length }] : [];
}

function findCookieValues(header: string): Span[] {
  const spans: Span[] = [];
  for (const match of header.matchAll(COOKIE)) {
    const [, name = '', value = ''] = match;
    if (COOKIE_ATTRIBUTES.has(name.toLowerCase())) continue;
    const judged = value.slice(0, JUDGED_LENGTH_MAX);
    const isSession = /sess|sid|auth|token|jwt/i.test(name) && value.length >= TOKEN_LENGTH_MIN;
    if (isPlaceholder(judged) || !(isSession || isGenerated(judged))) continue;
    spans.push({ start: endOf(match) - value.length, end: endOf(match) });
  }
  return spans;
}

/** Whether a field of structured data is a secret because of its name. */
export function isSecretField(name: string, value: string | number): boolean {
  const kind = classifyName(name);
  if (kind === 'plain') return false;
  if (typeof value === 'number') return /pass(?:word|wd|code)$/i.test(name) && value >= 1_000;
  const parts = findHeaderSecrets(name, value);
  return parts ? parts.length > 0 : isSecretLiteral(kind, name, value);
}
