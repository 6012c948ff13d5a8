import type { UsageItem, UsageReport } from '../api/generated/api.ts';

const DAY_MS = 86_400_000;
const MONTHS_OFFERED = 13;

const dateOf = (timeMs: number): string => new Date(timeMs).toISOString().slice(0, 10);
const inUtc = (date: string, parts: Intl.DateTimeFormatOptions): string =>
  new Date(date).toLocaleDateString('en', { ...parts, timeZone: 'UTC' });

export const isMonth = (text: string): boolean => /^\d{4}-(0[1-9]|1[0-2])$/.test(text);
export const monthName = (month: string): string =>
  isMonth(month) ? inUtc(month, { month: 'long', year: 'numeric' }) : month;
export const dayName = (date: string): string => inUtc(date, { month: 'short', day: 'numeric' });

/** Those before the present one, the latest first, such as `2026-11`. */
export function pastMonths(now = new Date()): string[] {
  return Array.from({ length: MONTHS_OFFERED }, (_, index) =>
    dateOf(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1 - index)).slice(0, 7),
  );
}

export function daysOfMonth(month: string): { since: string; until: string } {
  const first = new Date(month);
  const lastMs = Date.UTC(first.getUTCFullYear(), first.getUTCMonth() + 1, 0);
  return { since: `${month}-01`, until: dateOf(lastMs) };
}

export interface Day {
  at: string;
  used?: UsageItem;
}

/** A report by day leaves out those on which nothing was used, and a chart must not. */
export function everyDay({
  since,
  until,
  items,
}: Pick<UsageReport, 'since' | 'until' | 'items'>): Day[] {
  const firstMs = Date.parse(since);
  return Array.from({ length: (Date.parse(until) - firstMs) / DAY_MS + 1 }, (_, index) => {
    const at = dateOf(firstMs + index * DAY_MS);
    return { at, used: items.find(({ key }) => key === at) };
  });
}
