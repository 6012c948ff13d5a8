import { Cron } from 'croner';
import { messageOf } from '#contracts';
import { offsetsAround, wallTimeMs } from './time-zone.ts';

const FIVE_FIELDS = /^[\w*,/#-]+( [\w*,/#-]+){4}$/;

/** The library only matches the calendar. Zones are applied here, where the rules are ours. */
const calendarOf = (expression: string): Cron => new Cron(expression, { utcOffset: 0 });

export function problemWithExpression(expression: string): string | undefined {
  if (!FIVE_FIELDS.test(expression)) {
    return 'It must have five fields: minute, hour, day of the month, month, day of the week.';
  }
  try {
    calendarOf(expression);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/**
 * A job for named hours runs once a day whatever the clocks do: a time that is skipped runs as much
 * later as they jumped, and a time that is repeated runs the first time. A job for every hour, or
 * every few, follows the clocks as they are.
 */
export function nextMatchMs(expression: string, zone: string, afterMs: number): number | undefined {
  const calendar = calendarOf(expression);
  const namesHours = !expression.split(' ')[1]?.startsWith('*');
  let best = Infinity;
  let wall = calendar.nextRun(new Date(afterMs + Math.min(...offsetsAround(zone, afterMs))));
  for (; wall; wall = calendar.nextRun(wall)) {
    const wallMs = wall.getTime();
    const [before, after] = offsetsAround(zone, wallMs);
    if (wallMs - Math.max(before, after) >= best) break;
    const real = [wallMs - before, wallMs - after].filter((at) => wallTimeMs(zone, at) === wallMs);
    const instants = namesHours ? [real[0] ?? wallMs - before] : real;
    best = Math.min(best, ...instants.filter((at) => at > afterMs));
  }
  return best < Infinity ? best : undefined;
}
