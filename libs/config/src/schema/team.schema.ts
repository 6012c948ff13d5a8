import { z } from 'zod';
import { enabled, id, spellings } from './common.schema.ts';

export const team = z.strictObject({
  lead: id,
  members: z.array(id).default([]),
  description: z.string().optional(),
  member_requests: z.strictObject({ enabled: z.boolean().default(false) }).prefault({}),
  blocker_escalation: z.strictObject({ enabled }).prefault({}),
  followup_interval_minutes: z.number().positive().default(30),
  followup_max_reminders: z.int().min(0).default(0).describe('0 means no limit.'),
});
export type TeamConfig = z.output<typeof team>;

export const link = z
  .strictObject({
    source: id,
    target: id,
    direction: z.enum(['outbound', 'inbound', 'bidirectional']).default('outbound'),
    max_concurrent: z.int().min(1).default(3),
    status: z.enum(['active', 'disabled']).default('active'),
    description: z.string().optional(),
  })
  .meta(spellings({ source_agent_id: 'source', target_agent_id: 'target' }));
export type LinkConfig = z.output<typeof link>;
