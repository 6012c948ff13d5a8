import type { ScheduleTiming } from '#contracts';
import { nextMatchMs, problemWithExpression } from './cron-expression.ts';
import { isTimeZone, wallTimeMs } from './time-zone.ts';

export const INTERVAL_MS_MAX = 3_650 * 86_400_000;
export const TIME_MS_MAX = Date.UTC(3_000, 0);

const ACTIVE_HOURS = /^([01]?\d|2[0-3]):([0-5]\d)-((?:[01]?\d|2[0-3]):[0-5]\d|24:00)$/;

export const timingOf = (parts: Partial<ScheduleTiming> & { kind: string }): ScheduleTiming => ({
  at_ms: 0,
  every_ms: 0,
  expression: '',
  time_zone: 'UTC',
  active_hours: '',
  ...parts,
});

export const isoOf = (timeMs: number | undefined): string =>
  timeMs === undefined ? '' : new Date(timeMs).toISOString();

/** Minutes since midnight, of the start and the end. */
const boundsOf = (activeHours: string): number[] =>
  activeHours.split('-').map((time) => {
    const [hours = 0, minutes = 0] = time.split(':').map(Number);
    return hours * 60 + minutes;
  });

export function problemWith(timing: ScheduleTiming, nowMs: number): string | undefined {
  const { kind, at_ms, expression, time_zone, active_hours } = timing;
  if (!isTimeZone(time_zone)) {
    return `${JSON.stringify(time_zone)} is no time zone. Use an IANA name, such as Europe/Berlin.`;
  }
  const [start, end] = boundsOf(active_hours);
  if (active_hours && (!ACTIVE_HOURS.test(active_hours) || start === end)) {
    return 'active_hours must be two different times, such as 08:00-22:00 or 22:00-06:00.';
  }
  if (kind === 'at' && at_ms <= nowMs) {
    return `The job's time, ${isoOf(at_ms)}, must be in the future. It is now ${isoOf(nowMs)}.`;
  }
  if (kind !== 'cron') return undefined;
  const named = `The cron expression ${JSON.stringify(expression)}`;
  const problem = problemWithExpression(expression);
  if (problem) return `${named} is not valid. ${problem}`;
  return nextMatchMs(expression, time_zone, nowMs) ? undefined : `${named} never comes true.`;
}

export function isActiveAt({ active_hours, time_zone }: ScheduleTiming, timeMs: number): boolean {
  if (!active_hours) return true;
  const [start = 0, end = 0] = boundsOf(active_hours);
  const minute = Math.floor(wallTimeMs(time_zone, timeMs) / 60_000) % (24 * 60);
  return start < end ? minute >= start && minute < end : minute >= start || minute < end;
}

/** That time, or else the next start of the active hours. */
export function whenActive(timing: ScheduleTiming, timeMs: number): number | undefined {
  if (isActiveAt(timing, timeMs)) return timeMs;
  const [start = 0] = boundsOf(timing.active_hours);
  return nextMatchMs(`${start % 60} ${Math.floor(start / 60)} * * *`, timing.time_zone, timeMs);
}

/** The first time after now. Intervals count from `anchorMs`, so lateness does not add up. */
export function nextRunMs(
  timing: ScheduleTiming,
  nowMs: number,
  anchorMs = nowMs,
): number | undefined {
  const { kind, at_ms, every_ms, expression, time_zone } = timing;
  if (kind === 'at') return at_ms > nowMs ? at_ms : undefined;
  if (kind === 'cron') return nextMatchMs(expression, time_zone, nowMs);
  return whenActive(timing, nowMs + every_ms - ((nowMs - anchorMs) % every_ms));
}

export function describeTiming(timing: ScheduleTiming): string {
  const { kind, at_ms, every_ms, expression, time_zone, active_hours } = timing;
  if (kind === 'at') return `at ${isoOf(at_ms)}`;
  if (kind === 'cron') return `${expression} (${time_zone})`;
  return `every ${every_ms / 1_000} s${active_hours && `, ${active_hours} (${time_zone})`}`;
}
