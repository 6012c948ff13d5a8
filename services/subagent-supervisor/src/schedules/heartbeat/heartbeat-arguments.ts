import { z } from 'zod';
import { chatId, MESSAGE_CHARACTERS_MAX } from '../cron/cron-arguments.ts';
import { LOG_PAGE_SIZE_MAX } from '../schedule-log.ts';
import { INTERVAL_MS_MAX } from '../timing/timing.ts';

const INTERVAL_SECONDS_MIN = 300;

export const heartbeatArguments = z.strictObject({
  action: z.enum([
    'status',
    'get',
    'set',
    'toggle',
    'set_checklist',
    'get_checklist',
    'test',
    'logs',
  ]),
  enabled: z.boolean().optional().describe('set, toggle.'),
  interval: z
    .int()
    .min(INTERVAL_SECONDS_MIN)
    .max(INTERVAL_MS_MAX / 1_000)
    .optional()
    .describe('In seconds. At first 1800.'),
  prompt: z.string().max(MESSAGE_CHARACTERS_MAX).optional(),
  active_hours: z.string().max(20).optional().describe('HH:MM-HH:MM, or empty for all day.'),
  timezone: z.string().max(255).optional().describe('An IANA name, for active_hours.'),
  max_retries: z.int().min(0).max(10).optional(),
  isolated_session: z.boolean().optional().describe('False: check in within this session.'),
  channel: z.string().max(255).optional().describe('Where news goes. At first, this chat.'),
  chat_id: chatId.optional(),
  light_context: z.boolean().optional().describe('Has no effect.'),
  ack_max_chars: z.int().min(0).optional().describe('Has no effect.'),
  content: z.string().optional().describe('set_checklist.'),
  limit: z.int().min(1).max(LOG_PAGE_SIZE_MAX).default(10).describe('logs.'),
  offset: z.int().min(0).default(0).describe('logs.'),
});
export type HeartbeatArguments = z.output<typeof heartbeatArguments>;
