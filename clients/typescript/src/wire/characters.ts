/** Longer than any emoji. A letter under a longer pile of marks is cut between them. */
const CHARACTER_LENGTH_MAX = 64;

let segmenter: Intl.Segmenter | undefined;

/** Where the character at `index` starts and ends. A flag or a family of emoji is one character. */
function characterAt(text: string, index: number): { start: number; end: number } {
  segmenter ??= new Intl.Segmenter();
  const found = segmenter.segment(text.slice(0, index + CHARACTER_LENGTH_MAX)).containing(index);
  if (found && found.segment.length < CHARACTER_LENGTH_MAX) {
    return { start: found.index, end: found.index + found.segment.length };
  }
  const splitsPair = (text.codePointAt(index - 1) ?? 0) > 0xffff;
  return { start: index - Number(splitsPair), end: index + 1 };
}

/** The start of a text, in at most `lengthMax` UTF-16 units and with no part of a character. */
export function headOf(text: string, lengthMax: number): string {
  if (text.length <= lengthMax) return text;
  return lengthMax < 1 ? '' : text.slice(0, characterAt(text, Math.floor(lengthMax)).start);
}

/** The end of a text, likewise. */
export function tailOf(text: string, lengthMax: number): string {
  if (text.length <= lengthMax) return text;
  if (lengthMax < 1) return '';
  const index = text.length - Math.floor(lengthMax);
  const { start, end } = characterAt(text, index);
  return text.slice(start === index ? index : end);
}
