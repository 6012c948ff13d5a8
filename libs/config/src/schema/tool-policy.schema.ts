import { z } from 'zod';
import { id, keyedBy } from './common.schema.ts';
import { execApproval, keywordRule } from './shell.schema.ts';

const PROFILE_NAMES = ['full', 'coding', 'messaging', 'minimal'] as const;
export type ProfileName = (typeof PROFILE_NAMES)[number];

export const PROFILES: Record<ProfileName, string[]> = {
  full: ['*'],
  coding: [
    'group:fs',
    'group:runtime',
    'group:sessions',
    'group:memory',
    'group:web',
    'read_image',
    'create_image',
    'skill_search',
  ],
  messaging: [
    'group:messaging',
    'group:web',
    'sessions_list',
    'sessions_history',
    'session_status',
    'read_image',
    'skill_search',
  ],
  minimal: ['session_status'],
};

/** A name, an alias, a `*` pattern, `group:<name>` or `capability:<class>`. */
export const toolEntries = z.array(z.string().min(1).meta({ tool_entry: true }));

const toolLists = z.strictObject({
  profile: z.enum(PROFILE_NAMES).optional(),
  allow: toolEntries
    .min(1, 'is empty, which could mean all tools or none. Leave it out, or write deny: ["*"]')
    .optional()
    .describe('Only these tools stay.'),
  deny: toolEntries.default([]).describe('These tools go.'),
  also_allow: toolEntries.default([]).describe('These tools come back, even when denied.'),
});
export type ToolLists = z.output<typeof toolLists>;

const rule = z.strictObject({
  name: id,
  tools: toolEntries.min(1).default(['*']),
  when: z.string().min(1).default('true').describe('CEL over `tool`, `args` and `context`.'),
  verdict: z.enum(['allow', 'ask', 'deny']).describe('The strictest match wins.'),
  reason: z.string().optional().describe('Told to the model and the approver.'),
});
export type Rule = z.output<typeof rule>;

const waitMs = z.int().min(1).max(3_600_000);

export const toolPolicy = toolLists.extend({
  forbid: toolEntries.default([]).describe('These tools go, and nothing brings them back.'),
  by_provider: z.record(id, toolLists).default({}).describe('By `context.provider`.'),
  by_group: z.record(id, toolLists).default({}).describe('By `context.group_id`.'),
  rules: z.array(rule).meta(keyedBy('name')).default([]),
  exec_approval: execApproval.optional(),
  command_keyword_allowlist: z.array(keywordRule).meta(keyedBy('id')).default([]),
  wait: z.strictObject({ min_ms: waitMs.optional(), max_ms: waitMs.optional() }).optional(),
  tool_call_prefix: z
    .string()
    .min(1)
    .optional()
    .describe('A prefix, or a template with {tool_name}, that is removed from called names.'),
});
export type ToolPolicy = z.output<typeof toolPolicy>;
