import { stemmer } from 'stemmer';

import { cacheBytes } from '#concurrency';

import { BASE_FORMS, QUESTION_WORDS, STOP_WORDS } from './english.ts';

const CACHED_BYTES_MAX = cacheBytes('wordStems');
const WORD_BYTES = 120;
const TOKEN_BYTES = 80;
const WORD_LENGTH_MAX = 64;
const PREFIX_LENGTH = 5;

export interface Token {
  /** A hash of the stem. */
  term: number;
  /** A hash of a long stem's start, by which "allergic" finds "allergy". */
  prefix?: number;
  /** How much it counts in a query: 0 for a stop word, 1 for an ordinary one. */
  weight: number;
}

const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const UNSPACED_RUN = new RegExp(`([${UNSPACED}]+)`, 'u');
const ANY_WORD = /[\p{L}\p{N}\p{M}]+(?:'[a-z]+)*(?:\+\+|#(?!\w))?/gu;
const ASCII_WORD = /[a-z0-9]+(?:'[a-z]+)*(?:\+\+|#(?!\w))?/g;
const LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  đ: 'd',
  ł: 'l',
  ı: 'i',
  ς: 'σ',
  '’': "'",
};

const cache = new Map<string, Token[]>();
let cachedBytes = 0;

/**
 * The words of a text in order. Scripts without spaces give characters and pairs of them. Terms are
 * stored with each chunk, so a change to what a word becomes needs a migration.
 */
export function tokenise(text: string): Token[] {
  const isAscii = !/[^\0-\x7F]/.test(text);
  const words = isAscii ? text.toLowerCase().match(ASCII_WORD) : fold(text).match(ANY_WORD);
  const tokens: Token[] = [];
  for (const word of words ?? []) {
    for (const token of cache.get(word) ?? analyseWord(word)) tokens.push(token);
  }
  return tokens;
}

/** Removes case, width and accents, but not the marks that Japanese and Indic scripts spell with. */
function fold(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036F\u064B-\u0652\uFE00-\uFE0F]/g, '')
    .replace(/[ßæœøđłıς’]/g, (letter) => LETTERS[letter] ?? letter)
    .normalize('NFC');
}

function analyseWord(word: string): Token[] {
  const tokens = word.split(UNSPACED_RUN).flatMap((part, index) => {
    return index % 2 === 1 ? characterTokens(part) : withoutClitics(part).map(wordToken);
  });
  if (word.length <= WORD_LENGTH_MAX) remember(word, tokens);
  return tokens;
}

function remember(word: string, tokens: Token[]): void {
  if (cachedBytes >= CACHED_BYTES_MAX) {
    cache.clear();
    cachedBytes = 0;
  }
  cachedBytes += WORD_BYTES + 2 * word.length + TOKEN_BYTES * tokens.length;
  // Copies, since a slice keeps its whole text alive, and a grown array has spare room.
  cache.set(Buffer.from(word).toString(), [...tokens]);
}

/** "Ada's" gives "ada", "didn't" gives "not", and "l'école" gives "ecole". */
function withoutClitics(word: string): string[] {
  if (word.endsWith("n't")) return ['not'];
  const parts = word.replace(/'(s|re|ve|ll|d|m)$/, '').split("'");
  return parts.filter((part) => part.length > (parts.length > 1 ? 1 : 0));
}

function wordToken(word: string): Token {
  const base = BASE_FORMS.get(word) ?? word.replace(/^0?(\d{1,2})(?:st|nd|rd|th)?$/, '$1');
  // The mark keeps a stop word apart from a stem that is spelled the same, as "us" from "use".
  if (STOP_WORDS.has(word)) return { term: hash(`!${word}`), weight: 0 };
  const isEnglish = base.length <= WORD_LENGTH_MAX && /^[a-z]+$/.test(base);
  const stem = isEnglish ? stemmer(base) : base;
  const hasPrefix = stem.length >= PREFIX_LENGTH && !/\d/.test(stem);
  return {
    term: hash(stem),
    prefix: hasPrefix ? hash(`${stem.slice(0, PREFIX_LENGTH)}*`) : undefined,
    weight: QUESTION_WORDS.has(word) ? 0.4 : 1,
  };
}

function characterTokens(run: string): Token[] {
  const characters = Array.from(run);
  return characters.flatMap((character, index) => {
    const tokens: Token[] = [];
    const isAlone = characters.length === 1;
    if (isAlone || /[\p{sc=Han}\p{sc=Hangul}]/u.test(character)) {
      tokens.push({ term: hash(character), weight: isAlone ? 1 : 0.4 });
    }
    const next = characters[index + 1];
    if (next) tokens.push({ term: hash(character + next), weight: 1 });
    return tokens;
  });
}

/** FNV-1a. */
function hash(text: string): number {
  let value = 0x811c9dc5 | 0;
  for (let index = 0; index < text.length; index += 1) {
    value = Math.imul(value ^ text.charCodeAt(index), 0x01000193);
  }
  return value;
}
