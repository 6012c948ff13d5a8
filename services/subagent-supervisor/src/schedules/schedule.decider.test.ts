import { it } from '@jest/globals';
import { specify } from '../../../../libs/event-store/src/testing/specify.ts';
import { scheduleDecider } from './schedule.decider.ts';
import { timingOf } from './timing/timing.ts';

const HOUR = 3_600_000;
const given = specify(scheduleDecider);
const brief = { name: 'job' };
const hourly = { enabled: true, timing: timingOf({ kind: 'every', every_ms: HOUR }) };
const fresh = { fire_count: 0, last_state: '', run_id: '', first_run_id: '', next_at_ms: HOUR };

const saved = (plan, progress = {}, type = 'created') => ({
  type,
  data: { plan, progress: { ...fresh, ...progress } },
  payload: brief,
});
const fire = (nowMs, forced = false) => ({ type: 'fire', runId: 'run', forced, nowMs });
const fired = (at_ms, next_at_ms, forced = false) => ({
  type: 'fired',
  data: { run_id: 'run', at_ms, next_at_ms, forced },
});

it('fires when it is due, and not before', () => {
  given([saved(hourly)])
    .when(fire(HOUR - 1))
    .thenEvents([]);
  given([saved(hourly)])
    .when(fire(HOUR))
    .thenEvents([fired(HOUR, 2 * HOUR)]);
});

it('fires once for all the times that it missed', () =>
  given([saved(hourly)])
    .when(fire(9.5 * HOUR))
    .thenEvents([fired(9.5 * HOUR, 10 * HOUR)]));

it('does not overlap its own run', () =>
  given([saved(hourly), fired(HOUR, 2 * HOUR)])
    .when(fire(3 * HOUR, true))
    .thenEvents([]));

it('keeps its next time when it is forced', () =>
  given([saved(hourly)])
    .when(fire(5, true))
    .thenEvents([fired(5, HOUR, true)]));

it('removes a job that runs once', () =>
  given([saved({ enabled: true, timing: timingOf({ kind: 'at', at_ms: HOUR }) })])
    .when(fire(HOUR))
    .thenEvents([fired(HOUR, undefined), { type: 'removed', data: {} }]));

it('does not catch up outside its active hours', () =>
  given([saved({ ...hourly, timing: { ...hourly.timing, active_hours: '22:00-06:00' } })])
    .when(fire(12 * HOUR))
    .thenEvents([{ type: 'moved', data: { next_at_ms: 22 * HOUR } }]));

it('keeps its next time through an edit, and starts anew when it is enabled again', () => {
  const save = { type: 'save', plan: hourly, brief, nowMs: 500 };
  given([saved(hourly)])
    .when(save)
    .thenEvents([saved(hourly, {}, 'updated')]);
  given([saved({ ...hourly, enabled: false }, { next_at_ms: undefined })])
    .when(save)
    .thenEvents([saved(hourly, { next_at_ms: HOUR + 500 }, 'updated')]);
});

it('never fires once it is erased', () =>
  given([{ ...saved(hourly), payload: undefined }])
    .when(fire(HOUR, true))
    .thenEvents([]));

it('writes its state out whole after every fiftieth run', () =>
  given([saved(hourly, { fire_count: 50, run_id: 'run' })])
    .when({ type: 'settle', runId: 'run', state: 'completed', nowMs: 0 })
    .thenEvents([
      { type: 'settled', data: { run_id: 'run', state: 'completed' } },
      saved(hourly, { fire_count: 50, last_state: 'completed' }, 'restated'),
    ]));
