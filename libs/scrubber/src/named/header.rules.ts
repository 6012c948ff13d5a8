import type { Span } from '../span.ts';
import { endOf, wordSet } from '../text.ts';
import { isGenerated, isPlaceholder, isScrambled } from './secret-value.rules.ts';

const CREDENTIAL_LENGTH_MIN = 4;
const SESSION_LENGTH_MIN = 6;

const SCHEME = /^[A-Za-z][\w-]{1,24} {1,8}(?=\S)/;
const WELL_KNOWN_SCHEME = /^(?:bearer|basic|token|bot|api-?key) /i;
const NAME_OF_CREDENTIAL =
  /^(?:[A-Z_]+|[a-z]{4,5}|(?:access|api)?[_-]?(?:[Tt]okens?|[Kk]ey)|credentials?|headers?|scheme|prefix|auth[a-z]*)[.:]?$/;
const COOKIE = /(?:^|[; ])([\w.-]{1,80})=([^;\s]+)/g;
const COOKIE_ATTRIBUTES = wordSet('path domain expires max-age samesite version comment priority');

/** The secret parts of a header's value. Schemes, cookie names and attributes stay readable. */
export function findHeaderSecrets(kind: 'authorization' | 'cookie', value: string): Span[] {
  return kind === 'cookie' ? findCookieValues(value) : findCredential(value);
}

function findCredential(value: string): Span[] {
  const scheme = SCHEME.exec(value);
  const start = scheme && !isGenerated(scheme[0].trim()) ? endOf(scheme) : 0;
  const rest = value.slice(start);
  const hasParameters = /^\w{1,32}=[^=\s]/.test(rest);
  const credential = hasParameters ? rest : (/^[^\s,;]*/.exec(rest)?.[0] ?? '');
  if (credential.length < CREDENTIAL_LENGTH_MIN || isPlaceholder(credential)) return [];
  const isSecret = WELL_KNOWN_SCHEME.test(value)
    ? !NAME_OF_CREDENTIAL.test(credential)
    : /\d/.test(credential) || isScrambled(credential);
  return isSecret ? [{ start, end: start + credential.length }] : [];
}

function findCookieValues(header: string): Span[] {
  const spans: Span[] = [];
  for (const match of header.matchAll(COOKIE)) {
    const [, name = '', value = ''] = match;
    if (COOKIE_ATTRIBUTES.has(name.toLowerCase())) continue;
    const isSession = /sess|sid|auth|token|jwt/i.test(name) && value.length >= SESSION_LENGTH_MIN;
    if (!(isSession || isGenerated(value)) || isPlaceholder(value)) continue;
    spans.push({ start: endOf(match) - value.length, end: endOf(match) });
  }
  return spans;
}
