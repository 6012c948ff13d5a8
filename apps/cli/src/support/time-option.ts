import { InvalidArgumentError } from 'commander';

const UNIT_MS: Record<string, number> = {
  s: 1_000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
  w: 604_800_000,
};

/** Reads `7d`, `90m` or a date, and gives the time in ISO form. */
export function pastTime(text: string): string {
  const [, count, unit = ''] = /^(\d{1,6})([smhdw])$/.exec(text) ?? [];
  const isDate = /^\d{4}-\d\d-\d\d/.test(text);
  const timeMs = isDate ? Date.parse(text) : Date.now() - Number(count) * (UNIT_MS[unit] ?? NaN);
  if (Number.isNaN(timeMs)) throw new InvalidArgumentError('Give a span such as 7d, or a date.');
  return new Date(Math.max(timeMs, 0)).toISOString();
}
