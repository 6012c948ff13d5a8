const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const RELATIVE = new Intl.RelativeTimeFormat('en', { style: 'narrow' });
const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export const count = (value: number): string =>
  value < 100_000 ? value.toLocaleString('en') : COMPACT.format(value);

export const plural = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

export function duration(ms: number | undefined): string {
  if (ms === undefined) return '–';
  if (ms < 1_000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1_000).toFixed(1)} s`;
  return ms < 3_600_000 ? `${(ms / 60_000).toFixed(1)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

export function relativeTime(at: string): string {
  const aheadMs = Date.parse(at) - Date.now();
  const unit = UNITS.find(([, ms]) => Math.abs(aheadMs) >= ms);
  if (unit) return RELATIVE.format(Math.round(aheadMs / unit[1]), unit[0]);
  return aheadMs > 1_000 ? 'within a minute' : 'just now';
}

/** Leaves out the date when it is today's. */
export function clockTime(at: string, { seconds = true } = {}): string {
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return at;
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString('en', {
    ...(!isToday && { month: 'short', day: 'numeric' }),
    ...(date.getFullYear() !== new Date().getFullYear() && { year: 'numeric' }),
    ...(seconds && { second: '2-digit' }),
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  });
}

/** The date and the time on the clocks of a zone, by default the reader's. */
export const zonedTime = (at: string, timeZone?: string): string =>
  new Date(at).toLocaleString('en', {
    weekday: 'short',
    month: 'short',
    day: 'numeric',
    ...(new Date(at).getFullYear() !== new Date().getFullYear() && { year: 'numeric' }),
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
    timeZone,
  });

export const words = (name: string): string => name.replaceAll('_', ' ');

export const json = (value: unknown): string => JSON.stringify(value, null, 2) ?? '';
