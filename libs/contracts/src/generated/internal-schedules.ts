// Generated from proto/toolplane/internal/v1/schedules.proto.
import type { Shape } from '../shape.ts';

export interface ListSchedulesRequest {
  tenant: string;
  agent_id: string;
  /** cron or heartbeat. */
  kind: string;
  limit: number;
  page_token: string;
}
export const listSchedulesRequestShape: Shape<ListSchedulesRequest> = {
  name: 'ListSchedulesRequest',
  fields: [
    ['tenant', 'string'],
    ['agent_id', 'string'],
    ['kind', 'string'],
    ['limit', 'uint'],
    ['page_token', 'string'],
  ],
};

export interface ScheduleReference {
  tenant: string;
  schedule_id: string;
}
export const scheduleReferenceShape: Shape<ScheduleReference> = {
  name: 'ScheduleReference',
  fields: [
    ['tenant', 'string'],
    ['schedule_id', 'string'],
  ],
};

export interface SteerScheduleRequest {
  tenant: string;
  schedule_id: string;
  /** enable, disable, run or remove. */
  action: string;
}
export const steerScheduleRequestShape: Shape<SteerScheduleRequest> = {
  name: 'SteerScheduleRequest',
  fields: [
    ['tenant', 'string'],
    ['schedule_id', 'string'],
    ['action', 'string'],
  ],
};

export interface ScheduleRecord {
  schedule_id: string;
  kind: string;
  name: string;
  agent_id: string;
  user_id: string;
  enabled: boolean;
  removed: boolean;
  /** When it runs, in words. */
  schedule: string;
  message: string;
  /** Where its results are delivered. Empty for nowhere. */
  channel: string;
  chat_id: string;
  next_run_at: string;
  last_run_at: string;
  last_status: string;
  run_count: number;
  /** The run that is queued or under way. */
  run_id: string;
}
export const scheduleRecordShape: Shape<ScheduleRecord> = {
  name: 'ScheduleRecord',
  fields: [
    ['schedule_id', 'string'],
    ['kind', 'string'],
    ['name', 'string'],
    ['agent_id', 'string'],
    ['user_id', 'string'],
    ['enabled', 'bool'],
    ['removed', 'bool'],
    ['schedule', 'string'],
    ['message', 'string'],
    ['channel', 'string'],
    ['chat_id', 'string'],
    ['next_run_at', 'string'],
    ['last_run_at', 'string'],
    ['last_status', 'string'],
    ['run_count', 'uint'],
    ['run_id', 'string'],
  ],
};

export interface ScheduleRecords {
  /** Their texts are cut short. */
  items: ScheduleRecord[];
  next_page_token: string;
}
export const scheduleRecordsShape: Shape<ScheduleRecords> = {
  name: 'ScheduleRecords',
  fields: [
    ['items', () => scheduleRecordShape, 'list'],
    ['next_page_token', 'string'],
  ],
};

export interface ScheduleLogEntry {
  run_id: string;
  /** queued, running, completed, failed, cancelled, or suppressed for a heartbeat with no news. */
  status: string;
  fired_at: string;
  ended_at: string;
  attempts: number;
  result: string;
  error: string;
}
export const scheduleLogEntryShape: Shape<ScheduleLogEntry> = {
  name: 'ScheduleLogEntry',
  fields: [
    ['run_id', 'string'],
    ['status', 'string'],
    ['fired_at', 'string'],
    ['ended_at', 'string'],
    ['attempts', 'uint'],
    ['result', 'string'],
    ['error', 'string'],
  ],
};

export interface ScheduleDetail {
  schedule: ScheduleRecord;
  runs: ScheduleLogEntry[];
}
export const scheduleDetailShape: Shape<ScheduleDetail> = {
  name: 'ScheduleDetail',
  fields: [
    ['schedule', () => scheduleRecordShape],
    ['runs', () => scheduleLogEntryShape, 'list'],
  ],
};

export const Schedules = {
  list: {
    subject: 'toolplane.internal.v1.schedules.list',
    summary: "",
    request: listSchedulesRequestShape,
    reply: scheduleRecordsShape,
  },
  /** A schedule with its latest runs. */
  get: {
    subject: 'toolplane.internal.v1.schedules.get',
    summary: "A schedule with its latest runs.",
    request: scheduleReferenceShape,
    reply: scheduleDetailShape,
  },
  steer: {
    subject: 'toolplane.internal.v1.schedules.steer',
    summary: "",
    request: steerScheduleRequestShape,
    reply: scheduleRecordShape,
  },
};
