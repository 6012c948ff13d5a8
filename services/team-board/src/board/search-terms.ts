import { stemmer } from 'stemmer';
import type { Cipher } from '#event-store';

const TERMS_MAX = 2_000;
const TERM_LENGTH = 11;
/** Segmenting takes quadratic time on long text. */
const PIECE = /[\p{L}\p{N}\p{M}]{1,200}/gu;
const STOP_WORDS = new Set(
  'a an and are as at be by for from in is it of on or that the this to was with'.split(' '),
);

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** The stems of a text's words, without case, accents and the commonest English words. */
function stemsOf(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize()
    .toLowerCase();
  const pieces = new Set(plain.match(PIECE));
  const words = [...pieces].flatMap((piece) =>
    /^\w+$/.test(piece) ? [piece] : Array.from(segmenter.segment(piece), ({ segment }) => segment),
  );
  const stems = words.filter((word) => !STOP_WORDS.has(word)).map((word) => stemmer(word));
  return [...new Set(stems)].slice(0, TERMS_MAX);
}

/** Tasks are stored encrypted, so the index holds keyed digests of their words. */
export const termsOf = (cipher: Cipher, text: string): string[] =>
  stemsOf(text).map((stem) => cipher.digest('task term', stem).slice(0, TERM_LENGTH));
