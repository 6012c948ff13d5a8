import { COMPUTED } from '../text/unknown-text.ts';
import { BRACE_WORDS_MAX, type Budget } from './limits.ts';

// Braces and commas that are syntax get marks of their own, so that quoted ones stay data.
const OPEN = '\uFDDA';
const COMMA = '\uFDDB';
const CLOSE = '\uFDDC';
const MARKS: Record<string, string> = { '{': OPEN, ',': COMMA, '}': CLOSE };
const INNERMOST = new RegExp(`${OPEN}([^${OPEN}${CLOSE}]*)${CLOSE}`);
const RANGE_ITEMS_MAX = 64;

/** Takes unquoted source text from within a brace expansion. */
export const markBraces = (source: string): string =>
  source.replace(/\\(.)|[{,}]/gs, (found, escaped?: string) => escaped ?? MARKS[found] ?? found);

function rangeOf(body: string): string[] | undefined {
  const [, first, last] = /^(-?\d+|[a-z])\.\.(-?\d+|[a-z])(?:\.\.-?\d+)?$/i.exec(body) ?? [];
  if (first === undefined || last === undefined) return undefined;
  if (/\d/.test(first + last)) return first === last ? [first] : [first, last];
  const [from, to] = [first.charCodeAt(0), last.charCodeAt(0)];
  const length = Math.min(Math.abs(to - from) + 1, RANGE_ITEMS_MAX);
  return Array.from({ length }, (_, step) =>
    String.fromCharCode(from + step * Math.sign(to - from)),
  );
}

/** The words of a marked text. A range of numbers is represented by its two ends. */
export function expandBraces(text: string, budget: Budget): string[] {
  const words = new Set<string>();
  const pending = [text];
  for (let word = pending.pop(); word !== undefined; word = pending.pop()) {
    if (words.size === BRACE_WORDS_MAX) return [...words, COMPUTED];
    const found = INNERMOST.exec(word);
    if (!found) {
      words.add(word.replaceAll(OPEN, '{').replaceAll(COMMA, ',').replaceAll(CLOSE, '}'));
      continue;
    }
    const [whole, body = ''] = found;
    const items = body.includes(COMMA) ? body.split(COMMA) : (rangeOf(body) ?? [`{${body}}`]);
    for (const item of items.reverse()) {
      const next = word.slice(0, found.index) + item + word.slice(found.index + whole.length);
      budget.spend([next]);
      pending.push(next);
    }
  }
  return [...words];
}
