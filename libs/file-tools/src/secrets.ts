import { Fault } from '#contracts';
import { REDACTED, type Scrubber } from '#scrubber';

import type { Page } from './text/page.ts';

/**
 * The gateway sees only the page, where half a secret, or a value without its name, looks like any
 * other text. So secrets are looked for with the margins in place.
 */
export function scrubPage(
  { before, text, after }: Page,
  scrubber: Scrubber,
): { text: string; redactions: number } {
  let scrubbed = '';
  let position = 0;
  let redactions = 0;
  for (const span of scrubber.findSecrets(before + text + after)) {
    const start = Math.max(0, span.start - before.length);
    const end = Math.min(text.length, span.end - before.length);
    if (start >= end) continue;
    scrubbed += text.slice(position, start) + REDACTED;
    position = end;
    redactions += 1;
  }
  return { text: scrubbed + text.slice(position), redactions };
}

/** Refuses a change that both drops a secret and brings in the mark that the model saw for it. */
export function requireSecretsKept(
  path: string,
  { before, after }: { before: string; after: string },
  scrubber: Scrubber,
): void {
  const markedLines = (text: string): string[] =>
    text.split(/\r?\n/).filter((line) => line.includes(REDACTED));
  const secretsIn = (text: string): string[] =>
    scrubber
      .findSecrets(text)
      .map(({ start, end }) => text.slice(start, end).replaceAll('\r\n', '\n'));

  if (containsAll(markedLines(before), markedLines(after))) return;
  if (containsAll(secretsIn(after), secretsIn(before))) return;
  throw new Fault(
    'tool_failed',
    `Nothing was written: this would put ${REDACTED} where ${path} holds a real secret. ` +
      `${REDACTED} only hides the value from you. Use edit on the text around it.`,
  );
}

/** Counts repeats: a secret that was there twice must still be there twice. */
function containsAll(whole: string[], part: string[]): boolean {
  const counts = new Map<string, number>();
  for (const item of whole) counts.set(item, (counts.get(item) ?? 0) + 1);
  return part.every((item) => {
    const left = counts.get(item) ?? 0;
    counts.set(item, left - 1);
    return left > 0;
  });
}
