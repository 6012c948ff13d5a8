import { type Excerpt, scrubExcerpt, type Scrubber } from '#scrubber';
import type { ToolOutput } from './tool.ts';

const WITHHELD = '[This part is withheld: the gateway could not check it for secrets.]';

const isCut = ({ before, after, open }: Excerpt): boolean => Boolean(before || after || open);

/**
 * The text for the model, of which some was cut out of a longer text. That is in `parts` alone, so
 * a gateway that does not know the field cannot show half a secret.
 */
export function inParts(...pieces: (string | Excerpt)[]): Pick<ToolOutput, 'forLlm' | 'parts'> {
  const parts = pieces.map((text): Excerpt =>
    typeof text === 'string' ? { before: '', text, after: '' } : text,
  );
  const forLlm = parts.map((part) => (isCut(part) ? WITHHELD : part.text)).join('');
  if (!parts.some(isCut)) return { forLlm };
  return {
    forLlm,
    parts: parts.map(({ before, text, after, open }) => ({
      before,
      text,
      after,
      ...(open && { open }),
    })),
  };
}

/** The gateway's first step with an output. It blanks the secrets that only the margins give away. */
export function joinParts(output: ToolOutput, scrubber: Scrubber): ToolOutput {
  if (!output.parts?.length) return output;
  const { parts, ...rest } = output;
  const joined = { ...rest, forLlm: '', redactions: rest.redactions ?? 0 };
  for (const part of parts) {
    const { text, redactions } = isCut(part)
      ? scrubExcerpt(part, scrubber)
      : { text: part.text, redactions: 0 };
    joined.forLlm += text;
    joined.redactions += redactions;
  }
  return joined;
}
