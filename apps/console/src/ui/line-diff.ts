/** Past this many pairs of lines, all of the old text is shown and then all of the new. */
const COMPARISONS_MAX = 1_000_000;
const CONTEXT_LINES = 3;

export interface DiffLine {
  sign: '+' | '-' | ' ';
  text: string;
}

const linesOf = (text: string): string[] => (text ? text.split('\n') : []);

/** Every line of both texts, with their longest common subsequence marked as unchanged. */
export function diffLines(before: string, after: string): DiffLine[] {
  const [old, next] = [linesOf(before), linesOf(after)];
  const width = next.length + 1;
  const isSmall = old.length * next.length <= COMPARISONS_MAX;
  const lengths = new Uint32Array(isSmall ? (old.length + 1) * width : 0);
  const common = (i: number, j: number): number => lengths[i * width + j] ?? 0;
  for (let i = old.length - 1; isSmall && i >= 0; i -= 1) {
    for (let j = next.length - 1; j >= 0; j -= 1) {
      lengths[i * width + j] =
        old[i] === next[j]
          ? common(i + 1, j + 1) + 1
          : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }
  const lines: DiffLine[] = [];
  for (let i = 0, j = 0; i < old.length || j < next.length;) {
    const [left, right] = [old[i], next[j]];
    if (left !== undefined && left === right) {
      lines.push({ sign: ' ', text: left });
      [i, j] = [i + 1, j + 1];
    } else if (
      left !== undefined &&
      (right === undefined || common(i + 1, j) >= common(i, j + 1))
    ) {
      lines.push({ sign: '-', text: left });
      i += 1;
    } else {
      lines.push({ sign: '+', text: right ?? '' });
      j += 1;
    }
  }
  return lines;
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
