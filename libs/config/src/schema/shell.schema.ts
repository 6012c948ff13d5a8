import { z } from 'zod';
import { enabled, id, texts } from './common.schema.ts';

export const SHELL_DENY_GROUPS = [
  'destructive_ops',
  'data_exfiltration',
  'reverse_shell',
  'code_injection',
  'privilege_escalation',
  'dangerous_paths',
  'env_injection',
  'container_escape',
  'crypto_mining',
  'filter_bypass',
  'network_recon',
  'package_install',
  'persistence',
  'process_control',
  'env_dump',
] as const;
export type ShellDenyGroup = (typeof SHELL_DENY_GROUPS)[number];

export const shellDenyGroups = z
  .partialRecord(z.enum(SHELL_DENY_GROUPS), z.boolean())
  .default({})
  .describe("True means denied, which is every group's default. Levels merge per key.");

export const execApproval = z.strictObject({
  security: z.enum(['deny', 'allowlist', 'full']).default('full'),
  ask: z.enum(['off', 'on-miss', 'always']).default('off'),
  allowlist: texts.default([]).describe("Globs over a program's name or a whole command."),
});

export const keywordRule = z.strictObject({
  id,
  command: z.string().min(1),
  subcommands: texts.default([]),
  args: texts.default([]).describe('Flags whose values may hold the keywords.'),
  arg_positions: z.array(z.int().min(0)).default([]).describe('From 0, after the subcommand.'),
  keywords: texts.min(1),
  reason: z.string().optional(),
  enabled,
});
