import type { ScannedText } from '../scanned-text.ts';
import type { Span } from '../span.ts';
import { readAssignmentAt } from './assignment-reader.ts';
import { CueFinder } from './cue-finder.ts';
import { PASSWORD_PLACES, readPlace } from './password-place-reader.ts';
import { readJsonWebKey, readKubernetesSecret } from './secret-document-reader.ts';
import { SECRET_STEMS } from './secret-name.rules.ts';

/** Adds the secrets that a cue points to, and returns how far this reader is done with the text. */
type Reader = (text: string, position: number, found: Span[]) => number;

const READERS: readonly { cues: readonly string[]; read: Reader }[] = [
  { cues: SECRET_STEMS, read: readAssignmentAt },
  { cues: ['data:', 'data":'], read: readKubernetesSecret },
  { cues: ['"kty"'], read: readJsonWebKey },
  ...PASSWORD_PLACES.map((place) => ({ cues: place.cues, read: readPlace.bind(undefined, place) })),
];

const finder = new CueFinder(
  READERS.flatMap(({ cues, read }, index) =>
    cues.map((word) => ({ word, meaning: { read, index } })),
  ),
);

/** Finds secrets that could look like anything, and are given away by the text around them. */
export function findSecretsByContext(scanned: ScannedText, found: Span[]): void {
  const { text } = scanned;
  const doneUpTo: number[] = [];
  let position = finder.next(scanned, 0);
  while (position < text.length) {
    for (const { read, index } of finder.meaningsAt(scanned, position)) {
      if (position >= (doneUpTo[index] ?? 0)) doneUpTo[index] = read(text, position, found);
    }
    position = finder.next(scanned, position + 1);
  }
}
