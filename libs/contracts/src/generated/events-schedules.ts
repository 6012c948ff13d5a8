// Generated from proto/toolplane/events/v1/schedules.proto.
import type { Shape } from '#wire';

/** Times are Unix milliseconds. */
export interface ScheduleTiming {
  /** at, every or cron. */
  kind: string;
  at_ms: number;
  every_ms: number;
  expression: string;
  time_zone: string;
  /** HH:MM-HH:MM, or empty for all day. */
  active_hours: string;
}
export const scheduleTimingShape: Shape<ScheduleTiming> = {
  name: 'ScheduleTiming',
  fields: [
    ['kind', 'string'],
    ['at_ms', 'number'],
    ['every_ms', 'number'],
    ['expression', 'string'],
    ['time_zone', 'string'],
    ['active_hours', 'string'],
  ],
};

export interface SchedulePlan {
  /** cron or heartbeat. */
  kind: string;
  agent_id: string;
  /** A keyed digest of the group or user whose it is. */
  owner: string;
  enabled: boolean;
  timing: ScheduleTiming;
  /** Left out: true for a job that runs once. */
  delete_after_run?: boolean;
  created_at_ms: number;
}
export const schedulePlanShape: Shape<SchedulePlan> = {
  name: 'SchedulePlan',
  fields: [
    ['kind', 'string'],
    ['agent_id', 'string'],
    ['owner', 'string'],
    ['enabled', 'bool'],
    ['timing', () => scheduleTimingShape],
    ['delete_after_run', 'bool', 'optional'],
    ['created_at_ms', 'number'],
  ],
};

export interface ScheduleProgress {
  next_at_ms?: number;
  fire_count: number;
  last_fired_at_ms?: number;
  /** How the last run ended: completed, failed or cancelled. */
  last_state: string;
  /** The run that is queued or under way. */
  run_id: string;
  /** The first run, whose session later ones share. */
  first_run_id: string;
}
export const scheduleProgressShape: Shape<ScheduleProgress> = {
  name: 'ScheduleProgress',
  fields: [
    ['next_at_ms', 'number', 'optional'],
    ['fire_count', 'uint'],
    ['last_fired_at_ms', 'number', 'optional'],
    ['last_state', 'string'],
    ['run_id', 'string'],
    ['first_run_id', 'string'],
  ],
};

/** schedule.created, schedule.updated, schedule.restated. Each holds the whole state. */
export interface ScheduleSaved {
  plan: SchedulePlan;
  progress: ScheduleProgress;
}
export const scheduleSavedShape: Shape<ScheduleSaved> = {
  name: 'ScheduleSaved',
  fields: [
    ['plan', () => schedulePlanShape],
    ['progress', () => scheduleProgressShape],
  ],
};

/** schedule.fired */
export interface ScheduleFired {
  run_id: string;
  at_ms: number;
  next_at_ms?: number;
  forced: boolean;
}
export const scheduleFiredShape: Shape<ScheduleFired> = {
  name: 'ScheduleFired',
  fields: [
    ['run_id', 'string'],
    ['at_ms', 'number'],
    ['next_at_ms', 'number', 'optional'],
    ['forced', 'bool'],
  ],
};

/** schedule.moved: it came due outside its active hours, or a job woke it. */
export interface ScheduleMoved {
  next_at_ms?: number;
}
export const scheduleMovedShape: Shape<ScheduleMoved> = {
  name: 'ScheduleMoved',
  fields: [
    ['next_at_ms', 'number', 'optional'],
  ],
};

/** schedule.settled */
export interface ScheduleSettled {
  run_id: string;
  state: string;
}
export const scheduleSettledShape: Shape<ScheduleSettled> = {
  name: 'ScheduleSettled',
  fields: [
    ['run_id', 'string'],
    ['state', 'string'],
  ],
};

/** schedule.removed */
export interface ScheduleRemoved {
}
export const scheduleRemovedShape: Shape<ScheduleRemoved> = {
  name: 'ScheduleRemoved',
  fields: [
  ],
};
