/** A set of ASCII characters, for loops that are too hot for a regular expression. */
export class Alphabet {
  readonly #members = new Uint8Array(128);

  constructor(character: RegExp) {
    for (let code = 0; code < this.#members.length; code++) {
      this.#members[code] = Number(character.test(String.fromCharCode(code)));
    }
  }

  has(code: number): boolean {
    return code < 128 && this.#members[code] === 1;
  }

  runStart(text: string, from: number, floor = 0): number {
    let start = from;
    while (start > floor && this.has(text.charCodeAt(start - 1))) start--;
    return start;
  }

  runEnd(text: string, from: number): number {
    let end = from;
    while (end < text.length && this.has(text.charCodeAt(end))) end++;
    return end;
  }
}

/** One expression from several parts. */
export function joinPatterns(parts: readonly RegExp[], flags = ''): RegExp {
  return new RegExp(parts.map((part) => part.source).join(''), flags);
}

export function anyOf(choices: readonly RegExp[]): RegExp {
  return new RegExp(`(?:${choices.map((choice) => choice.source).join('|')})`);
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Runs a sticky or global expression from a position. */
export function matchFrom(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

export function endOf(match: RegExpExecArray): number {
  return match.index + match[0].length;
}

export function textBefore(text: string, position: number, lengthMax: number): string {
  return text.slice(Math.max(0, position - lengthMax), position);
}

export function lineBefore(text: string, position: number, lengthMax: number): string {
  const before = textBefore(text, position, lengthMax);
  return before.slice(before.lastIndexOf('\n') + 1);
}

const SAMPLE_LENGTH_MAX = 256;
const WORD_SHARE_MIN = 0.75;
const WORDS = joinPatterns(
  [
    anyOf([
      /[A-Z]?[a-z]{3,}|[_./ =-]/,
      /[A-Z]{2,4}(?=[A-Z][a-z]{3})/, // An acronym that leads a word
      /(?<![A-Za-z\d])(?:[A-Z]{2,}\d{0,3}|[a-z]{2})(?![A-Za-z\d])/,
      /(?<=[a-z]{2})(?:[A-Z][a-z]{2}|Of|By|Is|To|In|On|Or|As|At|Id|32|64|256)(?![a-z])/,
    ]),
  ],
  'g',
);
const UNPRONOUNCEABLE =
  /[b-df-hj-np-tv-xz]{6}|q[^ul]|[jvz][b-df-hj-np-tv-x]|[b-df-hk-mp-tv-x][jx]/i;

/** Tells generated strings from names, paths and phrases, which are mostly made of words. */
export function looksRandom(value: string): boolean {
  const sample = value.slice(0, SAMPLE_LENGTH_MAX);
  let wordLength = 0;
  for (const word of sample.match(WORDS) ?? []) {
    if (!UNPRONOUNCEABLE.test(word)) wordLength += word.length;
  }
  return wordLength < sample.length * WORD_SHARE_MIN;
}
