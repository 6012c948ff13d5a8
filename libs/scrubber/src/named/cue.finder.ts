const CUE_LENGTH_MIN = 3;
// The low five bits of a letter are the same in both cases.
const LETTER_BITS = 5;
const LETTER_MASK = 2 ** LETTER_BITS - 1;
const TABLE_SIZE = 2 ** (LETTER_BITS * CUE_LENGTH_MIN);

/** Looks for many short words at once, in either case, faster than a regular expression does. */
export class CueFinder<T> {
  readonly #isStart = new Uint8Array(TABLE_SIZE);
  readonly #cuesByStart = new Map<number, { word: string; meaning: T }[]>();

  /** Words are in lower case, and at least three characters long. */
  constructor(cues: readonly (readonly [word: string, meaning: T])[]) {
    for (const [word, meaning] of cues) {
      let start = 0;
      for (let index = 0; index < CUE_LENGTH_MIN; index++)
        start = roll(start, word.charCodeAt(index));
      this.#isStart[start] = 1;
      this.#cuesByStart.set(start, [...(this.#cuesByStart.get(start) ?? []), { word, meaning }]);
    }
  }

  scan(text: string, onCue: (meaning: T, position: number) => void): void {
    const isStart = this.#isStart;
    let start = 0;
    for (let index = 0; index < text.length; index++) {
      start = roll(start, text.charCodeAt(index));
      if (isStart[start] === 0) continue;
      const position = index + 1 - CUE_LENGTH_MIN;
      for (const { word, meaning } of this.#cuesByStart.get(start) ?? []) {
        if (isWordAt(text, position, word)) onCue(meaning, position);
      }
    }
  }
}

function roll(start: number, code: number): number {
  return ((start << LETTER_BITS) | (code & LETTER_MASK)) & (TABLE_SIZE - 1);
}

function isWordAt(text: string, position: number, word: string): boolean {
  if (position < 0 || position + word.length > text.length) return false;
  for (let index = word.length - 1; index >= 0; index--) {
    if ((text.charCodeAt(position + index) | 0x20) !== (word.charCodeAt(index) | 0x20))
      return false;
  }
  return true;
}
