import { diffArrays } from 'diff';

/** Past this many changed lines, all of the old text is shown and then all of the new. */
const EDITS_MAX = 2_000;
const CONTEXT_LINES = 3;

export interface DiffLine {
  sign: '+' | '-' | ' ';
  text: string;
}

const linesOf = (text: string): string[] => (text ? text.split('\n') : []);

const signed = (sign: DiffLine['sign'], lines: string[]): DiffLine[] =>
  lines.map((text) => ({ sign, text }));

/** Every line of both texts, with those that they share marked as unchanged. */
export function diffLines(before: string, after: string): DiffLine[] {
  const [old, next] = [linesOf(before), linesOf(after)];
  const changes = diffArrays(old, next, { maxEditLength: EDITS_MAX });
  if (!changes) return [...signed('-', old), ...signed('+', next)];
  return changes.flatMap(({ added, removed, value }) =>
    signed(added ? '+' : removed ? '-' : ' ', value),
  );
}

export function aroundChanges(lines: DiffLine[]): DiffLine[] {
  const isNear = (index: number): boolean =>
    lines
      .slice(Math.max(index - CONTEXT_LINES, 0), index + CONTEXT_LINES + 1)
      .some(({ sign }) => sign !== ' ');
  return lines.flatMap((line, index): DiffLine[] => {
    if (isNear(index)) return [line];
    return index === 0 || isNear(index - 1) ? [{ sign: ' ', text: '…' }] : [];
  });
}
