import type { ScannedText } from '../scanned-text.ts';

const KEY_LENGTH = 4;
// The low five bits of a letter are the same in both cases.
const LETTER_BITS = 5;
const LETTER_MASK = 2 ** LETTER_BITS - 1;
const KEY_MASK = 2 ** (LETTER_BITS * KEY_LENGTH) - 1;
const LOWER_CASE_BIT = 0x20;

export interface Cue<T> {
  word: string;
  meaning: T;
}

/** Looks for many short words at once, in either case, faster than a regular expression does. */
export class CueFinder<T> {
  /** One bit for each combination of four characters that some word starts with. */
  readonly #filter = new Int32Array((KEY_MASK + 1) / 32);
  readonly #cuesByKey = new Map<number, Cue<T>[]>();

  /** Words have at least three characters. One that ends the text may be missed. */
  constructor(cues: readonly Cue<T>[]) {
    for (const cue of cues) {
      for (const key of keysOf(cue.word)) {
        this.#filter[key >>> 5] = (this.#filter[key >>> 5] ?? 0) | (1 << key);
        this.#cuesByKey.set(key, [...(this.#cuesByKey.get(key) ?? []), cue]);
      }
    }
  }

  /** The first position from `from` on at which a word may start, or else the text's length. */
  next({ text, bytes }: ScannedText, from: number): number {
    const end = text.length;
    const filter = this.#filter;
    let key = 0;
    for (let index = from; index < end; index++) {
      key = roll(key, bytes[index] ?? 0);
      const isHit = ((filter[key >>> 5] ?? 0) & (1 << key)) !== 0;
      if (isHit && index - from >= KEY_LENGTH - 1) return index + 1 - KEY_LENGTH;
    }
    return end;
  }

  /** The meanings of the words that do start at `position`. */
  meaningsAt({ text, bytes }: ScannedText, position: number): T[] {
    let key = 0;
    for (let index = 0; index < KEY_LENGTH; index++) key = roll(key, bytes[position + index] ?? 0);
    const meanings: T[] = [];
    for (const { word, meaning } of this.#cuesByKey.get(key) ?? []) {
      if (isWordAt(text, position, word)) meanings.push(meaning);
    }
    return meanings;
  }
}

function roll(key: number, code: number): number {
  return ((key << LETTER_BITS) | (code & LETTER_MASK)) & KEY_MASK;
}

function keysOf(word: string): number[] {
  const key = Buffer.from(word.slice(0, KEY_LENGTH)).reduce(roll, 0);
  if (word.length >= KEY_LENGTH) return [key];
  return Array.from({ length: LETTER_MASK + 1 }, (_, last) => roll(key, last));
}

function isWordAt(text: string, position: number, word: string): boolean {
  if (position + word.length > text.length) return false;
  for (let index = word.length - 1; index >= 0; index--) {
    const difference = text.charCodeAt(position + index) ^ word.charCodeAt(index);
    if ((difference & ~LOWER_CASE_BIT) !== 0) return false;
  }
  return true;
}
