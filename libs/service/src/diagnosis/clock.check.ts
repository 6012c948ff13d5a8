import { planeTime } from '#concurrency';
import type { Finding } from '#contracts';
import { found } from './finding.ts';

const SKEW_MS_MAX = 1_000;

export function checkClock(): Finding[] {
  if (!planeTime.isKnown) return [];
  const aheadMs = Date.now() - planeTime.nowMs();
  if (Math.abs(aheadMs) < SKEW_MS_MAX) {
    return [found.ok('clocks', "The clock agrees with the database's.")];
  }
  const skew = `${Math.round(Math.abs(aheadMs) / 1_000)} s ${aheadMs > 0 ? 'ahead of' : 'behind'}`;
  const advice =
    "Leases, deadlines and schedules go by the database's clock, but logs, traces and commands " +
    'go by this one. Run NTP on both machines.';
  return [found.warning('clocks', `The clock is ${skew} the database's.`, advice)];
}
