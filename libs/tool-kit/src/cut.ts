import { headOf } from '#contracts';
import { withEndMark } from './untrusted.ts';

const CUT_NOTICE = '\n[cut short]';
const WORD_CHARACTERS_MAX = 512;

/** Leaves no half of a word: the gateway's scrubber would not recognise half of a secret. */
export function cut(text: string, charactersMax: number): string {
  if (text.length <= charactersMax) return text;
  let end = charactersMax;
  while (end > 0 && /[!-~]/.test(text.charAt(end - 1))) {
    if (charactersMax - end === WORD_CHARACTERS_MAX) break;
    end -= 1;
  }
  return withEndMark(headOf(text, end)) + CUT_NOTICE;
}
