import { REDACTED } from '../span.ts';
import { anyOf, looksRandom, wordSet } from '../text.ts';
import { isReference } from './reference.rules.ts';
import { type NameKind, wordsOf } from './secret-name.rules.ts';

/** A value is judged by its start, which keeps the work for each name constant. */
export const JUDGED_LENGTH_MAX = 128;
const PASSWORD_LENGTH_MIN = 3;
const TOKEN_LENGTH_MIN = 6;
const SCRAMBLED_LENGTH_MIN = 10;
const GENERATED_LENGTH_MIN = 16;

const PLACEHOLDER_START = anyOf([
  /^\$(?:[{(]|[A-Z_][A-Z\d_]*$|[a-z_][a-zA-Z_.]*$|\d$|env:)/,
  /^(?:<%|%\(|%[sdrvq](?![A-Za-z\d])|%\w+%$|<[\w .|:/-]*(?:>|$)|\{[\w.!:[\]()]*\}|\[[A-Za-z =_-]*\]$|__\w+__$)/,
  /^(?:[xX*._-]+|[^A-Za-z\d\u00c0-\u1fff\u3040-\uffff]{0,5})$/,
  /^(?:your|YOUR|Your|insert|INSERT|replace|REPLACE)[A-Z _-]/,
  /^(?:(?:env|vault|op|file|secrets?|arn|ref|urn):\S|os\.environ|process\.env|ENC\[)/,
]);
const PLACEHOLDER_END = /(?:\.\.\.|…|\*\*\*|•••|[_-][xX]{4}|[xX]{6}|[ _-](?:here|HERE))$/;
const INTERPOLATION = /\$\{[\w ]|\{\{[\w .-]|#\{\w+\}/;
const LOCATION_START =
  /^(?:https?:\/\/|\.{1,2}\/|~\/|[A-Z]:\\|\/(?:Users|(?:[a-z][a-z\d._-]*)(?:$|\/[a-z.])))/;
const FILE_EXTENSION = /\.(?:pem|key|json|txt|ya?ml|[cm]?[jt]s|py)$/;
const VERSION_RANGE = /^[~^<>=v ]{0,3}\d{1,4}\.[\dx]{1,4}(?:\.[\dx]{1,4}|$)/;
const CREDENTIAL_NAME =
  /key|auth|api|access|refresh|bot|secret|bearer|session|private|^[A-Z]+_TOKEN$/;
const SECRET_VARIABLE = /^[A-Z\d_]*(?:_KEY$|AUTH$|PASSWORD_|SECRET_)/;
const PASSWORD_LIKE = /^(?=[^\d]*\d)(?=.*[a-z]{2})[A-Za-z\d!@#%&*-]{10,}$/;
const COLOUR = /^#[\da-f]{6}$/i;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

const NON_VALUES = wordSet(`true false yes no on off none null nil undefined empty unset required
  optional string str bytes int number boolean bool any unknown object text redacted hidden masked
  include omit same-origin inherit read write default auto enabled disabled await new function not
  pass fail basic bearer options`);
const PROSE_WORDS =
  wordSet(`a an the to of for is are be if in or and with that this your you not too
  must should will when from by as it was has can use used enter please password invalid required`);

/** Whether a value only stands for a secret: a variable, a template, a mask, an instruction. */
export function isPlaceholder(literal: string): boolean {
  const value = literal.slice(0, JUDGED_LENGTH_MAX);
  return (
    value.includes(REDACTED) ||
    PLACEHOLDER_START.test(value) ||
    PLACEHOLDER_END.test(value.slice(-8)) ||
    INTERPOLATION.test(value) ||
    NON_VALUES.has(value.trimEnd().toLowerCase())
  );
}

/** Whether a literal, given under a name of this kind, is a secret. */
export function isSecretLiteral(kind: NameKind, name: string, literal: string): boolean {
  if (kind === 'plain' || literal.length < PASSWORD_LENGTH_MIN) return false;
  const value = literal.slice(0, JUDGED_LENGTH_MAX);
  if (kind === 'hint') {
    if (/auth$/i.test(name) && isUserAndPassword(value)) return true;
    if (SECRET_VARIABLE.test(name) && (PASSWORD_LIKE.test(value) || isScrambled(value)))
      return !isPlaceholder(value);
    if (!isGenerated(value) || /abcdefgh/.test(value)) return false;
    return !isRecordName(name, value) && !isReference(name, value);
  }
  if (kind === 'token' && !mayBeToken(name, value)) return false;
  if (isPlaceholder(value) || isLocation(value) || VERSION_RANGE.test(value)) return false;
  return !isProse(value) && !namesItself(name, value) && !isReference(name, value);
}

/** Whether a value looks machine-made, and is long enough to be a secret on its looks. */
export function isGenerated(literal: string): boolean {
  return literal.length >= GENERATED_LENGTH_MIN && isScrambled(literal);
}

export function isScrambled(literal: string): boolean {
  const value = literal.slice(0, JUDGED_LENGTH_MAX);
  if (value.length < SCRAMBLED_LENGTH_MIN || !/\d|[A-Z][a-z]?[A-Z]/.test(value)) return false;
  if (!/^[\w+/=.~%:-]+$/.test(value) || !/[A-Za-z]/.test(value)) return false;
  return looksRandom(value) && !isPlaceholder(value) && !isLocation(value);
}

/** Base64 of `user:password`, as in Basic authentication and Docker's configuration. */
export function isUserAndPassword(value: string): boolean {
  if (!/^[A-Za-z\d+/]{8}/.test(value)) return false;
  return /^[\w.@$ +-]*:[ -~]{2,}\n?$/.test(Buffer.from(value, 'base64').toString('latin1'));
}

/** Lexers have tokens too, and theirs are words. A name such as `api_token` leaves no doubt. */
function mayBeToken(name: string, value: string): boolean {
  if (value.length < TOKEN_LENGTH_MIN || /\s/.test(value.trim().replace(/^(?:Bearer|Basic) /, '')))
    return false;
  if (COLOUR.test(value)) return false;
  if (/\d/.test(value) || isScrambled(value)) return true;
  return (
    /^[\w.+/=!@#-]+$/.test(value) &&
    (CREDENTIAL_NAME.test(name) || CREDENTIAL_NAME.test(name.toLowerCase()))
  );
}

function isLocation(value: string): boolean {
  if (/^[A-Za-z\d+/]{24,}={0,2}$/.test(value) && looksRandom(value)) return false;
  return LOCATION_START.test(value) || FILE_EXTENSION.test(value.slice(-5));
}

/** A bare `key` or `session` usually names a record, with a UUID or a path for its value. */
function isRecordName(name: string, value: string): boolean {
  if (name === name.toUpperCase()) return false;
  const separatorCount = value.split(/[_/-]/).length - 1;
  const isPathLike = separatorCount * 8 > value.length && !/[a-z][A-Z]|[A-Z]\d/.test(value);
  return UUID.test(value) || /:|\.\w{2,4}$/.test(value) || isPathLike;
}

function isProse(value: string): boolean {
  if (!value.includes(' ')) return false;
  const words = value.toLowerCase().split(/[ ,.:]+/);
  return /[:.?] ?$/.test(value) || words.some((word) => PROSE_WORDS.has(word));
}

/** `PASSWORD_FIELD = "password"` and `token: "GITHUB_TOKEN"` say where a secret is, not what. */
function namesItself(name: string, value: string): boolean {
  if (!/^[A-Za-z_. :-]+$/.test(value)) return false;
  if (/^[A-Z]+(?:_[A-Z]+)+$/.test(value) && /KEY|TOKEN|SECRET|PASS/.test(value)) return true;
  const nameText = wordsOf(name).join('');
  const valueText = wordsOf(value).join('');
  // Weak passwords such as `secret` are still passwords; `password: "Password"` is a label.
  return nameText === valueText || (valueText.length > 8 && nameText.endsWith(valueText));
}
