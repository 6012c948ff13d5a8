import { headOf } from '#contracts';

const BREAKS = ['\n\n', '\n', '. ', '。', ' '];

/** Cuts text into parts of at most `sizeMax`, at the widest break in each part's second half. */
export function splitText(
  text: string,
  sizeMax: number,
  sizeOf = (character: string): number => character.length,
): string[] {
  const parts: string[] = [];
  for (let rest = text; rest !== '';) {
    const fitting = prefixWithin(rest, sizeMax, sizeOf);
    const length = fitting.length === rest.length ? rest.length : lengthToBreak(fitting);
    parts.push(rest.slice(0, length));
    rest = rest.slice(length);
  }
  return parts;
}

function prefixWithin(text: string, sizeMax: number, sizeOf: (character: string) => number) {
  let size = 0;
  let length = 0;
  for (const character of text) {
    size += sizeOf(character);
    if (size > sizeMax && length > 0) break;
    length += character.length;
  }
  return headOf(text, length) || text.slice(0, length);
}

function lengthToBreak(text: string): number {
  for (const mark of BREAKS) {
    const index = text.lastIndexOf(mark);
    if (index >= text.length / 2) return index + mark.length;
  }
  return text.length;
}
