import { headOf, tailOf } from '#contracts';
import type { CapturedOutput } from '#sandbox';
import { type Excerpt, excerptAt } from '#scrubber';

/** A stream whole, or its start and its end in at most about `charactersMax`. */
export function excerptOf(
  { head, tail, omittedBytes }: CapturedOutput,
  charactersMax: number,
): (string | Excerpt)[] {
  const isWhole = omittedBytes === 0;
  if (isWhole && head.length <= charactersMax) return [head];

  const ending = isWhole ? head : tail;
  const tailStart = ending.length - tailOf(ending, charactersMax / 2).length;
  const first = excerptAt(head, 0, headOf(head, charactersMax / 2).length);
  const last = excerptAt(ending, tailStart, ending.length);
  const totalBytes = Buffer.byteLength(head) + omittedBytes + Buffer.byteLength(tail);
  const cutBytes = totalBytes - Buffer.byteLength(first.text + last.text);
  const notice = `[${cutBytes} bytes were cut here. To read them, send the output to a file.]`;
  return [first, `\n${notice}\n`, last];
}
