import type { ParameterOperation, Word } from 'unbash';
import { hasGlob } from '../text/paths.ts';
import { ABSENT, INHERITED, WORD_BREAK, derivedFrom, isKnown } from '../text/unknown-text.ts';
import { POSITIONAL, type Scope } from './scope.ts';

function itemsAt(array: string, index: string): string[] {
  if (index === '@' || index === '*') return [array];
  const items = array.split(WORD_BREAK);
  if (!/^\d+$/.test(index)) return items;
  // One unknown item may stand for any number of them.
  const last = items.at(-1) ?? '';
  return [items[Number(index)] ?? (isKnown(last) ? ABSENT : last)];
}

/** The values of `$name` or `${name[index]}`. */
export function valuesOf(scope: Scope, name: string, index = '0'): string[] {
  if (name === '@' || name === '*') return scope.get(POSITIONAL);
  if (/^[1-9]\d*$/.test(name)) return valuesOf(scope, POSITIONAL, String(Number(name) - 1));
  return scope.get(name).flatMap((array) => itemsAt(array, index));
}

/** `${name:-other}` and its relatives. The environment is an allowlist, so most names are unset. */
export function withDefault(value: string, operator: string, others: string[]): string[] {
  const isUnset = value === ABSENT || (value === '' && operator.startsWith(':'));
  if (operator.endsWith('?')) return [value];
  if (operator.endsWith('+')) {
    if (isUnset) return [''];
    return isKnown(value) ? others : ['', ...others];
  }
  if (isUnset || value === INHERITED) return others;
  return isKnown(value) ? [value] : [value, ...others];
}

const isPlain = (word: Word): boolean => !word.parts && !hasGlob(word.value);

function edit(value: string, operation: ParameterOperation): string | undefined {
  switch (operation.type) {
    case 'CaseModification':
      return operation.operator.startsWith(',') ? value.toLowerCase() : value.toUpperCase();
    case 'Remove': {
      if (!isPlain(operation.operand)) return undefined;
      const part = operation.operand.value;
      if (operation.operator.startsWith('#')) {
        return value.startsWith(part) ? value.slice(part.length) : value;
      }
      return value.endsWith(part) ? value.slice(0, value.length - part.length) : value;
    }
    case 'Replace': {
      const { operator, pattern, replacement } = operation;
      const grows = replacement.value.length > pattern.value.length;
      if (!isPlain(pattern) || !isPlain(replacement)) return undefined;
      if (operator === '/') return value.replace(pattern.value, () => replacement.value);
      if (operator !== '//' || grows) return undefined;
      return value.replaceAll(pattern.value, () => replacement.value);
    }
    case 'Slice': {
      const offset = Number(operation.offset.value);
      const length = Number(operation.length?.value ?? value.length);
      if (Number.isNaN(offset + length) || value.includes(WORD_BREAK)) return undefined;
      return value.slice(offset).slice(0, length);
    }
    default:
      return undefined;
  }
}

/** `${name%suffix}` and the like: exact where that is simple, and otherwise unknown. */
export function edited(value: string, operation: ParameterOperation): string {
  return (isKnown(value) ? edit(value, operation) : undefined) ?? derivedFrom(value);
}
