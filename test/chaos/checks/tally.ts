import type { Event } from '../evidence.ts';

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string) {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export const repeated = (keys: string[]) =>
  [...groupBy(keys, (key) => key)].filter(([, all]) => all.length > 1).map(([key]) => key);

/** The events of each stream of a type, oldest first. */
export const streamsOf = (events: Event[], streamType: string) => [
  ...groupBy(
    events.filter(({ type }) => type.startsWith(`${streamType}.`)),
    ({ stream_id }) => stream_id,
  ).values(),
];

/** The calls that the journal accepted. A refusal is journalled too, but takes no id. */
export const acceptedIn = (events: Event[]) =>
  streamsOf(events, 'call').filter(([first]) => /started|held/.test(first!.type));

/** The most spans that were open at one moment. One that ends makes room for one that begins. */
export function peakOf(spans: [from: number, to: number][]) {
  const steps = spans.flatMap(([from, to]) => [[from, 1] as const, [to, -1] as const]);
  let [open, peak] = [0, 0];
  for (const [, step] of steps.sort((a, b) => a[0] - b[0] || a[1] - b[1]))
    peak = Math.max(peak, (open += step));
  return peak;
}
