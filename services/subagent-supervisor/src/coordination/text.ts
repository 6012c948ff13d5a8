const CUT_NOTICE = '\n[cut short]';

export const encodedBytes = (text: string): number => Buffer.byteLength(JSON.stringify(text));

/**
 * Cuts at white space where it can: half of a secret would no longer be recognised by the
 * gateway's scrubber.
 */
export function cut(text: string, charactersMax: number): string {
  if (text.length <= charactersMax) return text;
  const head = text.slice(0, charactersMax);
  const lastGap = Math.max(head.lastIndexOf(' '), head.lastIndexOf('\n'));
  const kept = lastGap > charactersMax / 2 ? head.slice(0, lastGap) : head;
  return kept.replace(/[\uD800-\uDBFF]$/, '') + CUT_NOTICE;
}

export function cutToBytes(text: string, bytesMax: number): string {
  let kept = text;
  for (let bytes = encodedBytes(kept); bytes > bytesMax; bytes = encodedBytes(kept)) {
    kept = cut(kept, Math.floor((kept.length * bytesMax * 0.95) / bytes));
  }
  return kept;
}
