import { ok, refuse, type Result } from '#contracts';

export interface Replacement {
  old_string: string;
  new_string: string;
  replace_all: boolean;
}

const toLf = (text: string): string => text.replaceAll('\r\n', '\n');

/**
 * Replaces text whichever line ends the model wrote, and gives new lines the ends that the file has
 * at that place. Only a replacement that changes nothing but line ends is taken literally.
 */
export function replaceText(
  text: string,
  { old_string, new_string, replace_all }: Replacement,
  lengthMax: number,
): Result<{ text: string; count: number }> {
  if (old_string === new_string) {
    return refuse(
      'tool_failed',
      'old_string and new_string are the same, so nothing would change.',
    );
  }
  const isLiteral = toLf(old_string) === toLf(new_string) || old_string.endsWith('\r');
  const needle = isLiteral ? old_string : toLf(old_string);
  const searched = isLiteral ? text : toLf(text);
  const pieces = searched.split(needle);
  const count = pieces.length - 1;
  if (count === 0) {
    const advice = 'Read the file again and copy the text exactly, with its indentation.';
    return refuse('tool_failed', `old_string was not found. ${advice}`);
  }
  const overlaps = searched.indexOf(needle) !== searched.lastIndexOf(needle);
  if (overlaps && !replace_all) {
    const advice = 'Add surrounding text to make it unique, or set replace_all.';
    return refuse('tool_failed', `old_string occurs ${Math.max(2, count)} times. ${advice}`);
  }
  if (searched.length + count * (new_string.length - needle.length) > lengthMax) {
    return refuse('too_large', `The edited file would pass the limit of ${lengthMax} bytes.`);
  }
  if (isLiteral) return ok({ text: pieces.join(new_string), count });
  if (searched.length === text.length) return ok({ text: pieces.join(toLf(new_string)), count });
  return ok({ text: joinKeepingLineEnds(text, pieces, needle.length, toLf(new_string)), count });
}

/** `pieces` are what lies between the matches once the text's line ends are LF. */
function joinKeepingLineEnds(
  text: string,
  pieces: string[],
  matchLength: number,
  insert: string,
): string {
  const crlfInsert = insert.replaceAll('\n', '\r\n');
  const lastLineEnd = text.lastIndexOf('\n');
  const parts: string[] = [];
  let position = 0;
  let lineEnd = -1;
  const take = (length: number): string => {
    const start = position;
    for (let left = length; left > 0; left -= 1) {
      position += text.startsWith('\r\n', position) ? 2 : 1;
    }
    return text.slice(start, position);
  };
  for (const piece of pieces.slice(0, -1)) {
    parts.push(take(piece.length));
    if (lineEnd < position)
      lineEnd = position > lastLineEnd ? lastLineEnd : text.indexOf('\n', position);
    parts.push(text[lineEnd - 1] === '\r' ? crlfInsert : insert);
    take(matchLength);
  }
  return parts.join('') + text.slice(position);
}
