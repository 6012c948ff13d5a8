import { ok, refuse, type Result } from '#contracts';
import { isTimeZone, offsetsAround, wallTimeMs } from './time-zone.ts';
import { TIME_MS_MAX } from './timing.ts';

const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?$/;

/** An ISO 8601 date and time. Without an offset it is what the clocks of `zone` show. */
export function parseTime(text: string, zone: string): Result<number> {
  const [, date, time, seconds = ':00', offset] = ISO_TIME.exec(text.trim().toUpperCase()) ?? [];
  const wallMs = Date.parse(`${date}T${time}${seconds}Z`);
  // Date.parse takes 30 February for a day in March.
  const exists =
    wallMs < TIME_MS_MAX && new Date(wallMs).toISOString().startsWith(`${date}T${time}`);
  if (!exists) {
    const advice = 'Write it as 2030-02-01T23:00:00+08:00.';
    return refuse('invalid_arguments', `${JSON.stringify(text)} is no date and time. ${advice}`);
  }
  if (offset) return ok(wallMs - offsetMsOf(offset));
  if (!isTimeZone(zone))
    return refuse('invalid_arguments', `${JSON.stringify(zone)} is no time zone.`);
  // As in a cron expression, a repeated time is its first, and a skipped one comes an hour later.
  const [before, after] = offsetsAround(zone, wallMs);
  const shows = (offsetMs: number): boolean => wallTimeMs(zone, wallMs - offsetMs) === wallMs;
  return ok(wallMs - (shows(after) && !shows(before) ? after : before));
}

function offsetMsOf(offset: string): number {
  const digits = offset.slice(1).replace(':', '');
  const minutes = Number(digits.slice(0, 2)) * 60 + Number(digits.slice(2));
  return (offset.startsWith('-') ? -minutes : minutes) * 60_000;
}
