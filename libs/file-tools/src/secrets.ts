import { UTF_8 } from '#charset';
import { Pacer } from '#concurrency';
import { Fault } from '#contracts';
import {
  MARGIN_CHARACTERS,
  REDACTED,
  type Scrubber,
  secretsInLongText,
  type Span,
} from '#scrubber';

import { type TextFile, transcode } from './text/edit-file.ts';

export const SECRET_HINT = ` ${REDACTED} stands for a secret that the file still holds: edit around it.`;

/** As `requireSecretsKept`, for a file and the bytes that are to replace it. */
export async function requireSecretsKeptIn(
  { path, bytes, charset }: TextFile,
  changed: Buffer,
  scrubber: Scrubber,
): Promise<void> {
  const texts = changedParts(
    await transcode(bytes, charset, UTF_8),
    await transcode(changed, charset, UTF_8),
  );
  await requireSecretsKept(path, texts, scrubber);
}

/** The parts of two UTF-8 texts that differ, with the margins in which a secret's name may be. */
function changedParts(before: Buffer, after: Buffer): { before: string; after: string } {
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
