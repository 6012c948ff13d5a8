const CUT_NOTICE = '\n[cut short]';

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
