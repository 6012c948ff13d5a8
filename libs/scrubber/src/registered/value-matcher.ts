import type { ScannedText } from '../scanned-text.ts';
import type { Span } from '../span.ts';
import { Alphabet, endOf, matchFrom } from '../text.ts';
import { findWholeWord, shortValuesIn } from './short-values.ts';
import { type Needle, needlesFor, VALUE_LENGTH_MIN } from './value-encodings.ts';

// Five bits a character in a 30-bit hash: a character drops out after exactly one window.
const WINDOW_LENGTH = VALUE_LENGTH_MIN;
const HASH_STEP_BITS = 5;
const HASH_MASK = 2 ** (WINDOW_LENGTH * HASH_STEP_BITS) - 1;
const HASH_SPREAD = 0x9e3779b1;
const FILTER_BITS_MAX = 22;
const FILTER_SPARSENESS_BITS = 8;
const WRAP_LENGTH_MAX = 32;
/** A shorter start of a value tells little, and ends many an innocent text. */
const UNFINISHED_LENGTH_MIN = 4;

const BASE64 = new Alphabet(/[\w+/-]/);
const WHITESPACE = new Alphabet(/\s/);
const PADDING = /(?:=|%3D){0,2}/y;

interface Anchor {
  needle: Needle;
  /** Where in the needle the hashed window ends. */
  offset: number;
}

/** Finds any number of values in one pass: a rolling hash picks the few places to compare. */
export class ValueMatcher {
  readonly #anchors = new Map<number, Anchor[]>();
  /** One bit for each slot, to stay in the processor's cache. */
  readonly #filter: Int32Array;
  readonly #filterShift: number;
  /** Too short for the hash's window. */
  readonly #words: Set<string>;
  readonly #values: readonly string[];

  constructor(values: readonly string[]) {
    this.#values = values;
    this.#words = new Set(shortValuesIn(values));
    for (const needle of [...new Set(values)].flatMap(needlesFor)) this.#index(needle);
    const sizeBits = Math.ceil(Math.log2(this.#anchors.size + 1));
    const filterBits = Math.min(FILTER_BITS_MAX, sizeBits + FILTER_SPARSENESS_BITS);
    this.#filter = new Int32Array(2 ** filterBits / 32);
    this.#filterShift = 32 - filterBits;
    for (const hash of this.#anchors.keys()) {
      const slot = Math.imul(hash, HASH_SPREAD) >>> this.#filterShift;
      this.#filter[slot >>> 5] = (this.#filter[slot >>> 5] ?? 0) | (1 << slot);
    }
  }

  find({ text, bytes }: ScannedText, found: Span[]): void {
    for (const word of this.#words) findWholeWord(text, word, found);
    const candidates = candidateEnds(bytes, text.length, this.#filter, this.#filterShift);
    for (const end of candidates) {
      for (const anchor of this.#anchors.get(hashBefore(text, end)) ?? []) {
        const span = matchAround(text, end, anchor);
        if (span) found.push(span);
      }
    }
  }

  findUnfinished(text: string): Span[] {
    return this.#values.flatMap((given) => {
      const value = given.trim();
      const opening = value.slice(0, UNFINISHED_LENGTH_MIN);
      if (value.length <= opening.length) return [];
      let start = text.indexOf(opening, text.length - value.length + 1);
      while (start >= 0 && !value.startsWith(text.slice(start))) {
        start = text.indexOf(opening, start + 1);
      }
      return start < 0 ? [] : [{ start, end: text.length }];
    });
  }

  /** Prefers a window that no other needle uses, so that values which look alike stay fast. */
  #index(needle: Needle): void {
    const { text } = needle;
    let offset = text.length;
    while (offset > WINDOW_LENGTH && this.#anchors.has(hashBefore(text, offset))) offset--;
    this.#add({ needle, offset });
    if (!needle.edges) return;
    // Base64 is often wrapped, and one line break cannot fall inside both of two windows.
    const hasRoomBefore = offset >= 2 * WINDOW_LENGTH;
    const second = hasRoomBefore ? offset - WINDOW_LENGTH : WINDOW_LENGTH;
    this.#add({ needle, offset: second === offset ? text.length : second });
  }

  #add(anchor: Anchor): void {
    const hash = hashBefore(anchor.needle.text, anchor.offset);
    const bucket = this.#anchors.get(hash);
    if (bucket) bucket.push(anchor);
    else this.#anchors.set(hash, [anchor]);
  }
}

/** Where the windows that pass the filter end. */
function candidateEnds(
  bytes: Uint8Array,
  length: number,
  filter: Int32Array,
  shift: number,
): number[] {
  const ends: number[] = [];
  let hash = 0;
  for (let index = 0; index < length; index++) {
    hash = roll(hash, bytes[index] ?? 0);
    const slot = Math.imul(hash, HASH_SPREAD) >>> shift;
    if (((filter[slot >>> 5] ?? 0) & (1 << slot)) !== 0) ends.push(index + 1);
  }
  return ends;
}

function roll(hash: number, code: number): number {
  return ((hash << HASH_STEP_BITS) ^ code) & HASH_MASK;
}

function hashBefore(text: string, end: number): number {
  let hash = 0;
  for (let index = end - WINDOW_LENGTH; index < end; index++) {
    hash = roll(hash, text.charCodeAt(index) & 0xff);
  }
  return hash;
}

function matchAround(text: string, position: number, { needle, offset }: Anchor): Span | undefined {
  if (!needle.edges) {
    const start = position - offset;
    const matches = start >= 0 && text.startsWith(needle.text, start);
    return matches ? { start, end: start + needle.text.length } : undefined;
  }
  const first = followWrapped(text, position - 1, needle.text, offset - 1, -1);
  if (first === undefined) return undefined;
  const last = followWrapped(text, position, needle.text, offset, 1);
  if (last === undefined) return undefined;
  const start = first + 1 - (BASE64.has(text.charCodeAt(first)) ? needle.edges.before : 0);
  const end = last + (BASE64.has(text.charCodeAt(last)) ? needle.edges.after : 0);
  const padding = matchFrom(PADDING, text, end);
  return { start, end: padding ? endOf(padding) : end };
}

/** Compares in one direction, across line breaks. Returns the position just past the match. */
function followWrapped(
  text: string,
  from: number,
  needle: string,
  needleFrom: number,
  step: 1 | -1,
): number | undefined {
  let position = from;
  for (let index = needleFrom; index >= 0 && index < needle.length; index += step) {
    let skipped = 0;
    while (WHITESPACE.has(text.charCodeAt(position)) && skipped++ < WRAP_LENGTH_MAX) {
      position += step;
    }
    if (text.charCodeAt(position) !== needle.charCodeAt(index)) return undefined;
    position += step;
  }
  return position;
}
