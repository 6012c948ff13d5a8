import type { Span } from '../span.ts';
import { findHeaderSecrets } from './header.rules.ts';
import { classifyName } from './secret-name.rules.ts';
import { isSecretLiteral } from './secret-value.rules.ts';

const NUMERIC_PASSWORD_MIN = 1_000;

/** The parts of a field of structured data that are secret because of the field's name. */
export function findFieldSecrets(name: string, value: string): Span[] {
  const kind = classifyName(name);
  if (kind === 'authorization' || kind === 'cookie') return findHeaderSecrets(kind, value);
  return isSecretLiteral(kind, name, value) ? [{ start: 0, end: value.length }] : [];
}

export function isSecretNumber(name: string, value: number | bigint): boolean {
  return value >= NUMERIC_PASSWORD_MIN && /pass(?:word|wd|code)$/i.test(name);
}
