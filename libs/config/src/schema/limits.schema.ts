import { z } from 'zod';

const perHour = z.int().min(0).max(1_000_000_000);

export const limits = z.strictObject({
  rate_limit_per_hour: perHour.describe('Calls of one session in a sliding hour; 0 turns it off.'),
  tenant_rate_limit_per_hour: perHour.describe('Calls of one tenant; 0 turns it off.'),
  max_concurrent_calls: z.int().min(1).max(100_000).describe("A tenant's share of one replica."),
  approval_ttl_hours: z.number().positive().max(8_760).describe('How long a held call waits.'),
});
export type Limits = z.output<typeof limits>;

export const LIMIT_DEFAULTS: Limits = {
  rate_limit_per_hour: 2_000,
  tenant_rate_limit_per_hour: 0,
  max_concurrent_calls: 256,
  approval_ttl_hours: 24,
};

const mebibytes = z.int().min(1).max(1_000_000_000);

export const quotas = z.strictObject({
  disk_mb: mebibytes.describe("A tenant's files and temporary folders."),
  workspace_disk_mb: mebibytes.describe("One workspace's files and temporary folders."),
  journal_mb_per_day: mebibytes.describe("What a tenant's calls add to the journal in a UTC day."),
  sandbox_memory_mb: mebibytes.describe("A tenant's commands on one replica, taken together."),
});
export type Quotas = z.output<typeof quotas>;

export const QUOTA_DEFAULTS: Quotas = {
  disk_mb: 10_240,
  workspace_disk_mb: 5_120,
  journal_mb_per_day: 10_240,
  sandbox_memory_mb: 2_048,
};

export const journal = z.strictObject({
  retention_days: z.int().min(1).max(36_500).default(30),
  session_retention_days: z.int().min(1).max(36_500).default(180),
});
