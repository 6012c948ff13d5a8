import type { Word } from 'unbash';
import { COMPUTED, PRIVATE } from '../text/unknown-text.ts';
import type { Hazard } from './command.ts';

const ENCODED = /\$'[^']*\\[xuU0-7]/;
const IN_COMPUTED_FOLDER = new RegExp(`^[${COMPUTED}${PRIVATE}]/`);

/** What is suspect about the way in which a program's name is written. */
export function spellingHazard(
  name: Word | undefined,
  readings: readonly string[][][],
): Hazard | undefined {
  if (ENCODED.test(name?.text ?? '')) return 'disguised_program';
  // Unquoted, the folder in `$x/ls` can split into another program and its arguments.
  const splits = /^[$`]/.test(name?.text ?? '');
  const isComputed = readings.some(([fields]) => IN_COMPUTED_FOLDER.test(fields?.[0] ?? ''));
  return splits && isComputed ? 'unknown_program' : undefined;
}
