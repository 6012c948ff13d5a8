import { RE2JS } from 're2js';

import type { Matches, Pattern, ShownLine, Wanted } from './matching.types.ts';

const LINE_CHARACTERS_MAX = 500;
const LEAD_IN_CHARACTERS = 100;
/** Words and `|` alone mean the same to V8, which cannot backtrack far in them and is much faster. */
const PLAIN_WORDS = /^(?:[^\\.*+?^$()[\]{}]|\\[\\.*+?^$()[\]{}|])*$/;

interface Line {
  number: number;
  start: number;
  end: number;
}

/** Finds lines in time that grows only with the text. */
export class LineMatcher {
  private readonly regex: RE2JS;
  private readonly sieve: { test(text: string): boolean };

  /** Throws for a pattern that RE2 does not take. */
  constructor(private readonly pattern: Pattern) {
    const { source, ignoresCase, isMultiline } = pattern;
    const flags = (ignoresCase ? RE2JS.CASE_INSENSITIVE : 0) | (isMultiline ? RE2JS.DOTALL : 0);
    this.regex = RE2JS.compile(source, flags | RE2JS.MULTILINE);
    const words = source.replace(/^\(\?i\)/, '');
    if (PLAIN_WORDS.test(words))
      this.sieve = new RegExp(words, ignoresCase || words !== source ? 'iu' : 'u');
    // These mean the ends of each line, of which a whole text shows only two.
    else this.sieve = /\\[Az]/.test(source) ? { test: () => true } : this.regex;
  }

  mayMatch(text: string): boolean {
    return this.sieve.test(text);
  }

  match(text: string, { skip, take, before, after }: Wanted): Matches {
    const results: ShownLine[][] = [];
    const hits: Line[] = [];
    let count = 0;
    let previous: Line | undefined;
    let beyond: Line | undefined;
    for (const line of this.matchingLines(text)) {
      count += 1;
      if (count <= skip) previous = line;
      else if (hits.length < take) hits.push(line);
      else beyond = line;
      if (beyond) break;
    }
    let shownUpTo = previous?.number ?? 0;
    for (const [index, hit] of hits.entries()) {
      const nextHit = (hits[index + 1] ?? beyond)?.number ?? Infinity;
      let first = hit;
      while (first.number > Math.max(shownUpTo + 1, hit.number - before))
        first = lineBefore(text, first);
      shownUpTo = Math.min(hit.number + after, nextHit - 1);
      const lines: ShownLine[] = [];
      for (const line of linesFrom(text, first)) {
        if (line.number > shownUpTo) break;
        lines.push(this.shown(text, line, line.number === hit.number));
      }
      results.push(lines);
    }
    return { count, results };
  }

  private *matchingLines(text: string): Generator<Line> {
    const matcher = this.pattern.isMultiline ? this.regex.matcher(text) : undefined;
    let hasMatch = matcher?.find();
    for (const line of linesFrom(text, { number: 1, start: 0 })) {
      if (!matcher) {
        if (this.regex.test(text.slice(line.start, line.end))) yield line;
        continue;
      }
      while (hasMatch && matcher.start() < line.start && matcher.end() <= line.start)
        hasMatch = matcher.find();
      if (!hasMatch) return;
      if (matcher.start() <= line.end) yield line;
    }
  }

  /** Of a long line, the part around its match. */
  private shown(text: string, line: Line, isMatch: boolean): ShownLine {
    let { start, end } = line;
    if (end - start > LINE_CHARACTERS_MAX) {
      const matcher = this.regex.matcher(text.slice(start, end));
      if (isMatch && matcher.find()) start += Math.max(0, matcher.start() - LEAD_IN_CHARACTERS);
      end = wholeCharacterAt(text, Math.min(end, start + LINE_CHARACTERS_MAX));
      start = wholeCharacterAt(text, start);
    }
    return {
      number: line.number,
      start,
      end,
      isMatch,
      isCut: { atStart: start > line.start, atEnd: end < line.end },
    };
  }
}

const wholeCharacterAt = (text: string, index: number): number =>
  /[\uDC00-\uDFFF]/.test(text[index] ?? '') ? index - 1 : index;

function* linesFrom(text: string, { number, start }: Omit<Line, 'end'>): Generator<Line> {
  for (; start < text.length; number += 1) {
    const end = (text.indexOf('\n', start) + 1 || text.length + 1) - 1;
    yield { number, start, end };
    start = end + 1;
  }
}

const lineBefore = (text: string, { number, start }: Line): Line => ({
  number: number - 1,
  start: start < 2 ? 0 : text.lastIndexOf('\n', start - 2) + 1,
  end: start - 1,
});
