import { headOf, tailOf } from '#contracts';
import type { CapturedOutput } from '#sandbox';
import { REDACTED, type Span } from '#scrubber';

/** How far beyond a cut secrets are looked for. A private key is a few thousand characters. */
const MARGIN_CHARACTERS = 32 * 1024;
const UNCHECKED = '[This part is withheld: the policy service could not check it for secrets.]';

export type SecretFinder = (text: string) => Promise<Span[]>;

export interface Excerpt {
  text: string;
  redactions: number;
  isCut: boolean;
}

/**
 * Takes `start..end` of the text. The gateway sees only that part, where half a secret, or a value
 * without its name, looks like any other text. So secrets are found with the margins in place.
 */
async function scrubbedPart(
  whole: string,
  start: number,
  end: number,
  findSecrets: SecretFinder,
): Promise<Excerpt> {
  const offset = Math.max(0, start - MARGIN_CHARACTERS);
  const spans = await findSecrets(whole.slice(offset, end + MARGIN_CHARACTERS)).catch(
    () => undefined,
  );
  if (!spans) return { text: UNCHECKED, redactions: 0, isCut: true };
  let text = '';
  let position = start;
  let redactions = 0;
  for (const span of spans) {
    const from = Math.max(start, span.start + offset);
    const to = Math.min(end, span.end + offset);
    if (from >= to) continue;
    text += whole.slice(position, from) + REDACTED;
    position = to;
    redactions += 1;
  }
  text += whole.slice(position, end);
  return { text, redactions, isCut: true };
}

/** The start and the end of a stream, in at most about `charactersMax`. */
export async function excerptOf(
  { head, tail, omittedBytes }: CapturedOutput,
  charactersMax: number,
  findSecrets: SecretFinder,
): Promise<Excerpt> {
  const isWhole = omittedBytes === 0;
  if (isWhole && head.length <= charactersMax) return { text: head, redactions: 0, isCut: false };

  const ending = isWhole ? head : tail;
  const headEnd = headOf(head, charactersMax / 2).length;
  const tailStart = ending.length - tailOf(ending, charactersMax / 2).length;
  const [first, last] = await Promise.all([
    scrubbedPart(head, 0, headEnd, findSecrets),
    scrubbedPart(ending, tailStart, ending.length, findSecrets),
  ]);
  const totalBytes = Buffer.byteLength(head) + omittedBytes + Buffer.byteLength(tail);
  const shownBytes = Buffer.byteLength(head.slice(0, headEnd) + ending.slice(tailStart));
  const notice = `[${totalBytes - shownBytes} bytes were cut here. To read them, send the output to a file.]`;
  return {
    text: `${first.text}\n${notice}\n${last.text}`,
    redactions: first.redactions + last.redactions,
    isCut: true,
  };
}
