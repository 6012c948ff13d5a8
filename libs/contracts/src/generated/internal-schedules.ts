// Generated from proto/toolplane/internal/v1/schedules.proto.
import { operation, type Shape } from '#wire';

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
  /** The IANA zone in which its times are meant. */
  time_zone: string;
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
    ['time_zone', 'string'],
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
  /** Lists cron jobs and heartbeats, newest first. */
  list: operation({
    subject: 'toolplane.internal.v1.schedules.list',
    summary: "Lists cron jobs and heartbeats, newest first.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: listSchedulesRequestShape,
    reply: scheduleRecordsShape,
    routes: [
      {"id":"Schedules_list","summary":"Lists cron jobs and heartbeats, newest first.","method":"GET","path":"/v1/admin/tenants/{tenant}/schedules","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"agent_id","in":"query","field":"agent_id","type":"string"},{"name":"kind","in":"query","field":"kind","type":"string","description":"cron or heartbeat."},{"name":"page_token","in":"query","field":"page_token","type":"string"},{"name":"page_size","in":"query","field":"limit","type":"uint"}],"scrub":["*"]},
    ],
  }),
  /** A schedule with its latest runs. */
  get: operation({
    subject: 'toolplane.internal.v1.schedules.get',
    summary: "A schedule with its latest runs.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: scheduleReferenceShape,
    reply: scheduleDetailShape,
    routes: [
      {"id":"Schedules_get","summary":"A schedule with its latest runs.","method":"GET","path":"/v1/admin/tenants/{tenant}/schedules/{id}","keys":["admin","viewer","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"schedule_id","type":"string"}],"scrub":["*"]},
    ],
  }),
  /** Changes a schedule: enable, disable, run or remove. */
  steer: operation({
    subject: 'toolplane.internal.v1.schedules.steer',
    summary: "Changes a schedule: enable, disable, run or remove.",
    owner: "subagent-supervisor",
    reach: 'internal',
    nats: {},
    request: steerScheduleRequestShape,
    reply: scheduleRecordShape,
    routes: [
      {"id":"Schedules_steer","summary":"Changes a schedule: enable, disable, run or remove.","method":"POST","path":"/v1/admin/tenants/{tenant}/schedules/{id}/{action}","keys":["admin","master"],"inputs":[{"name":"tenant","in":"path","field":"tenant","type":"string"},{"name":"id","in":"path","field":"schedule_id","type":"string"},{"name":"action","in":"path","field":"action","type":"string"}],"scrub":["*"]},
    ],
  }),
};
