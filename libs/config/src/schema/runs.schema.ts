import { z } from 'zod';

const required = z.strictObject({
  max_concurrent: z.int().min(1).max(10_000).describe('Across all parents in a tenant.'),
  max_spawn_depth: z.int().min(1).max(5),
  max_children_per_agent: z.int().min(1).max(20),
  archive_after_minutes: z.number().positive(),
  max_iterations: z.int().min(1).max(1_000),
  max_retries: z.int().min(0).max(10),
  model: z.string(),
});
export type SubagentLimits = z.output<typeof required>;

/** One level. Platform, tenant and agent merge per key. */
export const subagents = required.partial();

export const SUBAGENT_DEFAULTS: SubagentLimits = {
  max_concurrent: 8,
  max_spawn_depth: 1,
  max_children_per_agent: 5,
  archive_after_minutes: 60,
  max_iterations: 20,
  max_retries: 2,
  model: '',
};

const isTimeZone = (timeZone: string): boolean => {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
};

export const cron = z.strictObject({
  default_timezone: z.string().refine(isTimeZone, 'must be an IANA time zone').optional(),
  max_retries: z.int().min(0).max(10).optional(),
});
