import { isDeepStrictEqual } from 'node:util';
import { ok, refuse, type Result, type SchedulePlan } from '#contracts';
import type { Decider } from '#event-store';
import type {
  ScheduleBrief,
  ScheduleCommand,
  ScheduleEvent,
  ScheduleState,
} from './schedule.types.ts';
import { isActiveAt, nextRunMs, problemWith, whenActive } from './timing/timing.ts';

/** A schedule may run for years, so its state is written out whole now and then. */
const FIRES_PER_CHECKPOINT = 50;
const NO_PROGRESS = { fire_count: 0, last_state: '', run_id: '', first_run_id: '' };

type Decision = Result<ScheduleEvent[]>;

export const isLive = <State extends ScheduleState>(
  schedule: State | undefined,
): schedule is State & { brief: ScheduleBrief } =>
  schedule?.brief !== undefined && !schedule.removed;

export const deletesAfterRun = ({ delete_after_run, timing }: SchedulePlan): boolean =>
  delete_after_run ?? timing.kind === 'at';

function decide(command: ScheduleCommand, schedule: ScheduleState | undefined): Decision {
  const { nowMs } = command;
  if (command.type === 'save') return save(command, schedule, nowMs);
  if (command.type === 'settle') return ok(schedule ? settle(command, schedule) : []);
  if (!isLive(schedule)) return ok([]);
  switch (command.type) {
    case 'fire':
      return ok(fire(command, schedule, nowMs));
    case 'wake': {
      const mayRun = schedule.plan.enabled && isActiveAt(schedule.plan.timing, nowMs);
      return ok(mayRun ? [{ type: 'moved', data: { next_at_ms: nowMs } }] : []);
    }
    case 'remove':
      return ok([{ type: 'removed', data: {} }]);
  }
}

/** The next run stays where it is, unless the timing changes or the schedule is switched. */
function save(
  { plan, brief }: { plan: SchedulePlan; brief: ScheduleBrief },
  schedule: ScheduleState | undefined,
  nowMs: number,
): Decision {
  const before = isLive(schedule) ? schedule.plan : undefined;
  const isRetimed = !isDeepStrictEqual({ ...plan.timing }, { ...before?.timing });
  const startsAnew = isRetimed || (plan.enabled && !before?.enabled);
  const problem = startsAnew && problemWith(plan.timing, nowMs);
  if (problem) return refuse('invalid_arguments', problem);
  const next = startsAnew ? nextRunMs(plan.timing, nowMs) : schedule?.progress.next_at_ms;
  const progress = {
    ...(schedule?.progress ?? NO_PROGRESS),
    ...(!before && { first_run_id: '' }),
    next_at_ms: plan.enabled ? next : undefined,
  };
  return ok([{ type: before ? 'updated' : 'created', data: { plan, progress }, payload: brief }]);
}

/** However many times were missed, it fires once, and never while its last run is open. */
function fire(
  { runId, forced }: { runId: string; forced: boolean },
  { plan, progress }: ScheduleState,
  nowMs: number,
): ScheduleEvent[] {
  const { next_at_ms: dueMs } = progress;
  const fired = (next_at_ms: number | undefined): ScheduleEvent => ({
    type: 'fired',
    data: { run_id: runId, at_ms: nowMs, next_at_ms, forced },
  });
  if (progress.run_id) return [];
  if (dueMs === undefined || dueMs > nowMs) return forced ? [fired(dueMs)] : [];
  if (!forced && !isActiveAt(plan.timing, nowMs)) {
    return [{ type: 'moved', data: { next_at_ms: whenActive(plan.timing, nowMs) } }];
  }
  if (deletesAfterRun(plan)) return [fired(undefined), { type: 'removed', data: {} }];
  return [fired(nextRunMs(plan.timing, nowMs, dueMs))];
}

function settle(
  { runId, state }: { runId: string; state: string },
  schedule: ScheduleState,
): ScheduleEvent[] {
  if (schedule.progress.run_id !== runId) return [];
  const settled: ScheduleEvent = { type: 'settled', data: { run_id: runId, state } };
  const after = evolve(schedule, settled);
  if (!isLive(after) || after.progress.fire_count % FIRES_PER_CHECKPOINT !== 0) return [settled];
  const { plan, progress, brief } = after;
  return [settled, { type: 'restated', data: { plan, progress }, payload: brief }];
}

function evolve(
  before: ScheduleState | undefined,
  event: ScheduleEvent,
): ScheduleState | undefined {
  const advance = (change: Partial<ScheduleState['progress']>): ScheduleState | undefined =>
    before && { ...before, progress: { ...before.progress, ...change } };
  switch (event.type) {
    case 'fired': {
      const { run_id, at_ms: last_fired_at_ms, next_at_ms } = event.data;
      const fire_count = (before?.progress.fire_count ?? 0) + 1;
      const first_run_id = before?.progress.first_run_id || run_id;
      return advance({ run_id, first_run_id, fire_count, last_fired_at_ms, next_at_ms });
    }
    case 'moved':
      return advance({ next_at_ms: event.data.next_at_ms });
    case 'settled':
      return advance({ run_id: '', last_state: event.data.state });
    case 'removed': {
      const after = advance({ next_at_ms: undefined });
      return after && { ...after, removed: true };
    }
    default:
      return { ...event.data, brief: event.payload, removed: false };
  }
}

export const scheduleDecider: Decider<ScheduleState | undefined, ScheduleCommand, ScheduleEvent> = {
  streamType: 'schedule',
  initial: undefined,
  decide,
  evolve,
  checkpoints: ['created', 'updated', 'restated'],
  userOf: (schedule) => schedule?.brief?.context.user_id,
};
