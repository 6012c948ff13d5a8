import { classifyName, wordsOf } from '../named/secret-name.rules.ts';
import type { Span } from '../span.ts';
import { matchFrom, wordSet } from '../text.ts';
import { VALUE_LENGTH_MIN } from './value-encodings.ts';

/** Anything shorter is in every text, and guessed at once. */
export const SHORT_VALUE_LENGTH_MIN = 3;
const SWITCHES = wordSet('true false yes off none null auto');
const PIN_WORDS = wordSet('pin otp code');

const ENDS_IN_WORD = /(?<!\\[nrt]|%[\dA-F]{2}|\[[\d;]{1,12}m)(?<=[A-Za-z\d])/y;
const STARTS_WORD = /[A-Za-z\d]/y;

/** A short setting such as `STAGE=prod` is no secret, and its value is a word of many results. */
export const isWorthRegistering = (name: string, value: string): boolean =>
  value.length >= VALUE_LENGTH_MIN ||
  classifyName(name) !== 'plain' ||
  PIN_WORDS.has(wordsOf(name).at(-1) ?? '');

export const shortValuesIn = (values: readonly string[]): string[] =>
  values
    .map((value) => value.trim())
    .filter(({ length }) => length >= SHORT_VALUE_LENGTH_MIN && length < VALUE_LENGTH_MIN)
    .filter((value) => !SWITCHES.has(value.toLowerCase()));

/** Inside a longer word or number, so few characters are there by chance. */
export function findWholeWord(text: string, word: string, found: Span[]): void {
  for (let start = text.indexOf(word); start >= 0; start = text.indexOf(word, start + 1)) {
    const end = start + word.length;
    if (!matchFrom(ENDS_IN_WORD, text, start) && !matchFrom(STARTS_WORD, text, end)) {
      found.push({ start, end });
    }
  }
}
