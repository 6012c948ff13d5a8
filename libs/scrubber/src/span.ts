export const REDACTED = '[REDACTED]';

/** A range of a string in UTF-16 code units; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

export interface ScrubbedText {
  text: string;
  redactions: number;
}

/** Sorts spans and joins those that overlap or touch. */
export function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const { start, end } of spans.toSorted((left, right) => left.start - right.start)) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

export function redactSpans(text: string, spans: readonly Span[]): string {
  const kept: string[] = [];
  let position = 0;
  for (const { start, end } of spans) {
    kept.push(text.slice(position, start));
    position = end;
  }
  kept.push(text.slice(position));
  return kept.join(REDACTED);
}

export function isInsideMarker(text: string, { start, end }: Span): boolean {
  if (end - start > REDACTED.length) return false;
  return text.slice(Math.max(0, end - REDACTED.length), start + REDACTED.length).includes(REDACTED);
}

/** Translates sorted spans of a redacted text into spans of the text that it was made from. */
export function spansBeforeRedaction(spans: readonly Span[], redacted: readonly Span[]): Span[] {
  let index = 0;
  let shift = 0;
  const translate = (position: number): number => {
    for (let next = redacted[index]; next; next = redacted[++index]) {
      if (position + shift < next.start + REDACTED.length) {
        return Math.min(position + shift, next.start);
      }
      shift += next.end - next.start - REDACTED.length;
    }
    return position + shift;
  };
  return spans.map(({ start, end }) => ({ start: translate(start), end: translate(end) }));
}
