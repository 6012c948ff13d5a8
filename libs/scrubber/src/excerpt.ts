import { Pacer } from '#concurrency';
import type { Scrubber } from './scrubber.ts';
import { mergeSpans, redactSpans, type ScrubbedText, type Span } from './span.ts';

/** How far beyond a cut secrets are looked for. A private key is a few thousand characters. */
export const MARGIN_CHARACTERS = 32 * 1024;
const WINDOW_CHARACTERS = 128 * 1024;

/**
 * A part of a text, with what stood on either side. In the part alone, half a secret, or a value
 * without its name, looks like any other text.
 */
export interface Excerpt {
  before: string;
  text: string;
  after: string;
  /** More may follow `after`, so it may end in the first half of a secret. */
  open?: boolean;
}

export const excerptAt = (whole: string, start: number, end: number): Excerpt => ({
  before: whole.slice(Math.max(0, start - MARGIN_CHARACTERS), start),
  text: whole.slice(start, end),
  after: whole.slice(end, end + MARGIN_CHARACTERS),
});

function secretsIn({ before, text, after, open }: Excerpt, scrubber: Scrubber): Span[] {
  const whole = before + text + after;
  const found = scrubber.findSecrets(whole);
  return (open ? mergeSpans([...found, ...scrubber.findUnfinished(whole)]) : found)
    .map(({ start, end }) => ({
      start: Math.max(0, start - before.length),
      end: Math.min(text.length, end - before.length),
    }))
    .filter(({ start, end }) => start < end);
}

/** The margins are searched, and left out. */
export function scrubExcerpt(excerpt: Excerpt, scrubber: Scrubber): ScrubbedText {
  const spans = secretsIn(excerpt, scrubber);
  return { text: redactSpans(excerpt.text, spans), redactions: spans.length };
}

/** As `findSecrets`, a window at a time, so that other calls get the thread in between. */
export async function secretsInLongText(text: string, scrubber: Scrubber): Promise<Span[]> {
  const pacer = new Pacer();
  const spans: Span[] = [];
  for (let from = 0; from < text.length; from += WINDOW_CHARACTERS) {
    const window = excerptAt(text, from, from + WINDOW_CHARACTERS);
    for (const { start, end } of secretsIn(window, scrubber)) {
      const last = spans.at(-1);
      if (start === 0 && last?.end === from) last.end = from + end;
      else spans.push({ start: from + start, end: from + end });
    }
    await pacer.pace();
  }
  return spans;
}

export async function scrubLongText(text: string, scrubber: Scrubber): Promise<ScrubbedText> {
  const spans = await secretsInLongText(text, scrubber);
  return { text: redactSpans(text, spans), redactions: spans.length };
}
