import { z } from 'zod';
import type { Clock } from '#concurrency';
import { ok, refuse } from '#contracts';
import { defineTool } from '#tool-kit';

/** The time in a zone, in ISO form with its offset. Undefined for a zone that does not exist. */
function inZone(now: Date, timeZone: string): { local: string; weekday: string } | undefined {
  try {
    // Swedish is the locale that writes dates and times as ISO 8601 does.
    const time = now.toLocaleString('sv-SE', { timeZone }).replace(' ', 'T');
    const named = now.toLocaleString('en-US', {
      timeZone,
      weekday: 'long',
      timeZoneName: 'longOffset',
    });
    const offset = /[+-]\d\d:\d\d/.exec(named)?.[0] ?? '+00:00';
    return { local: time + offset, weekday: /^\w+/.exec(named)?.[0] ?? '' };
  } catch {
    return undefined;
  }
}

export const datetimeTool = defineTool({
  name: 'datetime',
  description: 'Get the current date and time, in UTC and optionally in a time zone.',
  capability: 'read-only',
  pure: true,
  groups: ['automation'],
  input: z.strictObject({
    timezone: z.string().optional().describe('An IANA name, such as Europe/Berlin.'),
  }),
  async run({ timezone }, _context, { clock }: { clock: Clock }) {
    const now = clock.now();
    const utc = { utc: now.toISOString(), unix_ms: now.getTime() };
    if (!timezone) return ok({ forLlm: JSON.stringify(utc), structured: utc });
    const zoned = inZone(now, timezone);
    if (!zoned) {
      const advice = 'Use an IANA name, such as Europe/Berlin.';
      return refuse('tool_failed', `There is no timezone "${timezone}". ${advice}`);
    }
    const time = { ...utc, ...zoned, timezone };
    return ok({ forLlm: JSON.stringify(time), structured: time });
  },
});
