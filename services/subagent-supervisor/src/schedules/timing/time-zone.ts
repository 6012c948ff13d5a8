import { LRUCache } from 'lru-cache';

const DAY_MS = 86_400_000;
const CACHED_ZONES_MAX = 1_000;

const formats = new LRUCache<string, Intl.DateTimeFormat>({
  max: CACHED_ZONES_MAX,
  memoMethod: (timeZone) => new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }),
});

export function isTimeZone(zone: string): boolean {
  try {
    return Boolean(formats.memo(zone));
  } catch {
    return false;
  }
}

function offsetMs(zone: string, instantMs: number): number {
  const text = formats.memo(zone).format(instantMs);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(text) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** What the zone's clocks show at an instant, as if that were a time in UTC. */
export const wallTimeMs = (zone: string, instantMs: number): number =>
  instantMs + offsetMs(zone, instantMs);

/** The zone's offsets a day earlier and a day later. They differ around a change of the clocks. */
export const offsetsAround = (zone: string, timeMs: number): [before: number, after: number] => [
  offsetMs(zone, timeMs - DAY_MS),
  offsetMs(zone, timeMs + DAY_MS),
];
