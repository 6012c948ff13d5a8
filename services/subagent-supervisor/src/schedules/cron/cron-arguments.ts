import { z } from 'zod';
import { LOG_PAGE_SIZE_MAX } from '../schedule-log.ts';
import { INTERVAL_MS_MAX, TIME_MS_MAX } from '../timing/timing.ts';

export const MESSAGE_CHARACTERS_MAX = 16_000;

const id = z.string().max(255);
export const chatId = z.union([id, z.int()]);

const schedule = z.strictObject({
  kind: z.enum(['at', 'every', 'cron']).optional(),
  at: z
    .string()
    .max(64)
    .optional()
    .describe('at: a future time, such as 2030-02-01T23:00:00+08:00.'),
  atMs: z.int().min(0).max(TIME_MS_MAX).optional().describe('at: the same as a Unix time in ms.'),
  everyMs: z.int().min(1).max(INTERVAL_MS_MAX).optional().describe('every: the interval.'),
  expr: z.string().max(200).optional().describe('cron: five fields, such as "30 9 * * 1-5".'),
  tz: id.optional().describe('An IANA time zone, for cron, or for an at with no offset.'),
});
export type ScheduleArguments = z.output<typeof schedule>;

const job = z
  .strictObject({
    name: z
      .string()
      .max(100)
      .regex(/^[a-z0-9][a-z0-9_-]*$/)
      .describe('A lower-case slug, such as daily-report.'),
    schedule,
    message: z.string().min(1).max(MESSAGE_CHARACTERS_MAX).describe('What you are told each time.'),
    enabled: z.boolean(),
    disabled: z.boolean(),
    deliver: z.boolean().describe('Send your answer to a chat.'),
    channel: id,
    to: chatId,
    deliverChannel: id,
    deliverTo: chatId,
    agentId: id.describe('Only your own.'),
    deleteAfterRun: z.boolean(),
    stateless: z.boolean().describe('A new session for each run.'),
    wakeHeartbeat: z.boolean(),
    wake_heartbeat: z.boolean(),
  })
  .partial();
export type JobArguments = z.output<typeof job>;

export const cronArguments = z.strictObject({
  action: z
    .enum(['add', 'list', 'update', 'remove', 'run', 'runs', 'status', 'create', 'delete'])
    .describe('create is add, and delete is remove.'),
  job: job.optional().describe('add. It needs name, schedule and message.'),
  jobId: id.optional().describe('update, remove, run, runs.'),
  id: id.optional().describe('The same as jobId.'),
  patch: job.optional().describe('update. What it does not name stays as it is.'),
  includeDisabled: z.boolean().default(false),
  runMode: z.enum(['due', 'force']).default('due'),
  limit: z.int().min(1).max(LOG_PAGE_SIZE_MAX).default(20).describe('runs.'),
});
export type CronArguments = z.output<typeof cronArguments>;
