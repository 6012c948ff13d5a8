import type { Span } from '../span.ts';
import { matchFrom, textBefore } from '../text.ts';
import { endsLine, LINE_GAP, nextLine, startsLine } from './base64-lines.ts';
import { classifyBase64, holdsCertificateFields } from './key-material.rules.ts';

export const KEY_BODY_LENGTH_MIN = 60;
const PEM_WIDTH = 64;
const OPENSSH_WIDTH = 70;
const CONTEXT_LENGTH_MAX = 240;

const PADDED_BASE64 = /[A-Za-z\d+/]*={0,2}/y;
const PRIVATE_START_HINT = /^(?:M[C-I]|b3Bl|LS0t|ew|eyJ)/;
const QUOTED_FILE_CONTENT = /(?:contents?|text|lines?|output|stdout|for_llm)\\?": ?\[?\\?"$/;
const PRIVATE_END = /-{3,5} ?END [A-Z\d ]{0,24}PRIVATE KEY/y;
const OTHER_END = /-{3,5} ?END /y;
const PUBLIC_HEADING =
  /BEGIN (?![A-Z\d ]{0,24}PRIVATE)[A-Z\d #]{3,40}-{4,5}(?:[^-]|-(?!--))*$|Public-Lines: \d+\s+$|Encoding: base64\s+$/;
const CUT_LINE_ABOVE = new RegExp(
  String.raw`(?<=^["']?([A-Za-z\d+/]{1,70})${LINE_GAP.source})`,
  'dy',
);

interface Block extends Span {
  width: number;
  lineCount: number;
}

/**
 * Finds private keys that have lost their armour, as on a page from the middle of a file. Random
 * base64 at the width of a key file counts as a key unless something shows that it is not one.
 */
export function findKeyBodies(
  text: string,
  run: Span,
  seen: { bodyEnd: number },
  found: Span[],
): void {
  let position = Math.max(run.start, seen.bodyEnd);
  while (position + KEY_BODY_LENGTH_MIN <= run.end) {
    const line = firstLineAt(text, position);
    position = Math.max(line.end, position + 1);
    if (line.end - line.start < KEY_BODY_LENGTH_MIN) continue;
    const block = blockFrom(text, line);
    seen.bodyEnd = block.end;
    position = block.end;
    if (!isPrivate(text, block)) continue;
    const cutLine = matchFrom(CUT_LINE_ABOVE, text, block.start)?.indices?.[1];
    const isCut = cutLine !== undefined && !/^[A-Z]?[a-z]+$/.test(text.slice(...cutLine));
    found.push({ start: isCut ? cutLine[0] : block.start, end: block.end });
  }
}

/** Stops at padding, so that `NAME=` is not taken for the start of the line. */
function firstLineAt(text: string, position: number): Span {
  const isEscape = text[position - 1] === '\\' && /[rn]/.test(text.charAt(position));
  const start = isEscape ? position + 1 : position;
  return { start, end: start + (matchFrom(PADDED_BASE64, text, start)?.[0].length ?? 0) };
}

function blockFrom(text: string, first: Span): Block {
  const width = first.end - first.start;
  const block = { ...first, width, lineCount: 1 };
  for (let line = nextLine(text, block.end); line; line = nextLine(text, block.end)) {
    const length = line.end - line.start;
    const isFull = length === width;
    if (!isFull && !(length < width && isLastLine(text, line))) break;
    block.end = line.end;
    block.lineCount++;
    if (!isFull) break;
  }
  return block;
}

function isLastLine(text: string, line: Span): boolean {
  const content = text.slice(line.start, line.end);
  if (content === '' || /=[^=]/.test(content)) return false;
  if (matchFrom(OTHER_END, text, nextLine(text, line.end)?.start ?? line.end)) return true;
  if (/^[A-Z]?[a-z]+$/.test(content) && line.end < text.length) return false;
  return content.length >= 16 || endsLine(text, line.end);
}

function isWholeLine(text: string, { start, end }: Span): boolean {
  if (!endsLine(text, end)) return false;
  if (startsLine(text, start)) return true;
  const before = textBefore(text, start, CONTEXT_LENGTH_MAX);
  return QUOTED_FILE_CONTENT.test(before) || (before.endsWith('"') && text.startsWith('\\n', end));
}

function isPrivate(text: string, block: Block): boolean {
  const after = nextLine(text, block.end)?.start ?? block.end;
  if (matchFrom(PRIVATE_END, text, after)) return true;
  const firstLine = text.slice(block.start, block.start + block.width);
  // In a diff, every added line starts with a plus, which is also a base64 character.
  const widths = text[block.start] === '+' ? [block.width, block.width - 1] : [block.width];
  const hasKeyWidth = widths.includes(PEM_WIDTH) || widths.includes(OPENSSH_WIDTH);
  if (!hasKeyWidth && !PRIVATE_START_HINT.test(firstLine)) return false;
  const material = classifyBase64(firstLine);
  if (material === 'private') return true;
  if (material === 'harmless' || !hasKeyWidth || matchFrom(OTHER_END, text, after)) return false;
  if (block.lineCount === 1 && !isWholeLine(text, block)) return false;
  if (holdsCertificateFields(text.slice(block.start, block.end))) return false;
  return !PUBLIC_HEADING.test(textBefore(text, block.start, CONTEXT_LENGTH_MAX));
}
