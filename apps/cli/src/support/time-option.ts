import { InvalidArgumentError } from 'commander';

const UNIT_MS: Record<string, number> = {
  s: 1_000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
  w: 604_800_000,
};

/** Reads `7d`, `90m` or a date, and gives the time in ISO form. */
export const pastTime = (text: string): string => timeOf(text, -1);

/** The same, with a span counted forward. */
export const futureTime = (text: string): string => timeOf(text, 1);

function timeOf(text: string, direction: number): string {
  const [, count, unit = ''] = /^(\d{1,6})([smhdw])$/.exec(text) ?? [];
  const isDate = /^\d{4}-\d\d-\d\d/.test(text);
  const timeMs = isDate
    ? Date.parse(text)
    : Date.now() + direction * Number(count) * (UNIT_MS[unit] ?? NaN);
  if (Number.isNaN(timeMs)) throw new InvalidArgumentError('Give a span such as 7d, or a date.');
  return new Date(Math.max(timeMs, 0)).toISOString();
}
