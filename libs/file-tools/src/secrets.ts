import { Pacer } from '#concurrency';
import { Fault } from '#contracts';
import { REDACTED, type Scrubber } from '#scrubber';

import { MARGIN_CHARACTERS, type Page } from './text/page.ts';

const WINDOW_CHARACTERS = 128 * 1024;

interface Span {
  start: number;
  end: number;
}

/**
 * The gateway sees only the page, where half a secret, or a value without its name, looks like any
 * other text. So secrets are looked for with the margins in place.
 */
function secretsOnPage(
  { before, text, after }: Pick<Page, 'before' | 'text' | 'after'>,
  scrubber: Scrubber,
): Span[] {
  return scrubber
    .findSecrets(before + text + after)
    .map(({ start, end }) => ({
      start: Math.max(0, start - before.length),
      end: Math.min(text.length, end - before.length),
    }))
    .filter(({ start, end }) => start < end);
}

function redact(text: string, spans: Span[]): { text: string; redactions: number } {
  let scrubbed = '';
  let position = 0;
  for (const { start, end } of spans) {
    scrubbed += text.slice(position, start) + REDACTED;
    position = end;
  }
  return { text: scrubbed + text.slice(position), redactions: spans.length };
}

export const scrubPage = (page: Page, scrubber: Scrubber): { text: string; redactions: number } =>
  redact(page.text, secretsOnPage(page, scrubber));

/** As `findSecrets`, a window at a time, so that other calls get the thread in between. */
export async function secretsInLongText(text: string, scrubber: Scrubber): Promise<Span[]> {
  const pacer = new Pacer();
  const spans: Span[] = [];
  for (let from = 0; from < text.length; from += WINDOW_CHARACTERS) {
    const to = from + WINDOW_CHARACTERS;
    const window = {
      before: text.slice(Math.max(0, from - MARGIN_CHARACTERS), from),
      text: text.slice(from, to),
      after: text.slice(to, to + MARGIN_CHARACTERS),
    };
    for (const { start, end } of secretsOnPage(window, scrubber)) {
      const last = spans.at(-1);
      if (start === 0 && last?.end === from) last.end = from + end;
      else spans.push({ start: from + start, end: from + end });
    }
    await pacer.pace();
  }
  return spans;
}

export const scrubLongText = async (
  text: string,
  scrubber: Scrubber,
): Promise<{ text: string; redactions: number }> =>
  redact(text, await secretsInLongText(text, scrubber));

/** The parts of two UTF-8 texts that differ, with the margins in which a secret's name may be. */
export function changedParts(before: Buffer, after: Buffer): { before: string; after: string } {
  const step = MARGIN_CHARACTERS;
  const shorter = Math.min(before.length, after.length);
  const agree = (start: number, end?: number): boolean =>
    before.subarray(start, end).equals(after.subarray(start, end));
  let head = 0;
  while (head + 2 * step <= shorter && agree(head, head + 2 * step)) head += step;
  let tail = 0;
  while (head + tail + 3 * step <= shorter && agree(-tail - 2 * step, -tail || undefined)) {
    tail += step;
  }
  const partOf = (bytes: Buffer): string => bytes.toString('utf8', head, bytes.length - tail);
  return { before: partOf(before), after: partOf(after) };
}

export function markCount(text: string): number {
  let count = 0;
  for (let at = text.indexOf(REDACTED); at >= 0; at = text.indexOf(REDACTED, at + 1)) count += 1;
  return count;
}

/** For a change that brings in the mark. To a session that saw none, it is text like any other. */
export const markRefused = (path: string): Fault =>
  new Fault(
    'tool_failed',
    `Nothing was written: ${REDACTED} hid a secret from you earlier in this session, and ${path} ` +
      'would get the mark in its place. To copy a file, run cp with exec, then edit the copy ' +
      'around the secret. If you mean no secret, use other words.',
  );

/** Refuses a change that both drops a secret and brings in the mark that the model saw for it. */
export async function requireSecretsKept(
  path: string,
  { before, after }: { before: string; after: string },
  scrubber: Scrubber,
): Promise<void> {
  const secretsIn = async (text: string): Promise<Iterable<string>> =>
    slices(text, await secretsInLongText(text, scrubber));

  if (await containsAll(markedLines(before), markedLines(after))) return;
  if (await containsAll(await secretsIn(after), await secretsIn(before))) return;
  throw new Fault(
    'tool_failed',
    `Nothing was written: this would put ${REDACTED} where ${path} holds a real secret. ` +
      `${REDACTED} only hides the value from you. Use edit on the text around it.`,
  );
}

function* slices(text: string, spans: Span[]): Generator<string> {
  for (const { start, end } of spans) yield text.slice(start, end).replaceAll('\r\n', '\n');
}

function* markedLines(text: string): Generator<string> {
  for (let at = text.indexOf(REDACTED); at >= 0;) {
    const end = text.indexOf('\n', at) + 1 || text.length;
    yield text.slice(text.lastIndexOf('\n', at) + 1, end).trimEnd();
    at = text.indexOf(REDACTED, end);
  }
}

/** Counts repeats: a secret that was there twice must still be there twice. */
async function containsAll(whole: Iterable<string>, part: Iterable<string>): Promise<boolean> {
  const pacer = new Pacer();
  const counts = new Map<string, number>();
  for (const item of whole) {
    counts.set(item, (counts.get(item) ?? 0) + 1);
    if (pacer.isDue) await pacer.pace();
  }
  for (const item of part) {
    const left = counts.get(item) ?? 0;
    if (left === 0) return false;
    counts.set(item, left - 1);
    if (pacer.isDue) await pacer.pace();
  }
  return true;
}
