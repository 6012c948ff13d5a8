import { z } from 'zod';
import { enabled, jsonObject, spellings } from './common.schema.ts';
import { contextFiles, memory } from './memory.schema.ts';
import { subagents } from './runs.schema.ts';
import { sandbox } from './sandbox.schema.ts';
import { shellDenyGroups } from './shell.schema.ts';
import { toolPolicy } from './tool-policy.schema.ts';

export const settings = z
  .record(z.string(), jsonObject)
  .default({})
  .describe('By tool name. The most specific level wins whole.');

export const agent = z
  .strictObject({
    enabled,
    description: z.string().optional(),
    type: z
      .enum(['open', 'predefined'])
      .default('open')
      .describe('Whether each user has their own context files, or only their own USER.md.'),
    tools: toolPolicy.prefault({}),
    settings,
    shell_deny_groups: shellDenyGroups,
    sandbox: sandbox.prefault({}),
    subagents: subagents.prefault({}),
    memory: memory.prefault({}),
    context_files: contextFiles,
    self_evolve: z.boolean().default(false).describe('May rewrite the SOUL.md that all users see.'),
    skill_evolve: z.boolean().default(false).describe('Is offered skill_manage.'),
    tts_voice_id: z.string().min(1).optional(),
    tts_model_id: z.string().min(1).optional(),
  })
  .meta(
    spellings({
      agent_type: 'type',
      tools_config: 'tools',
      builtin_tool_settings: 'settings',
      sandbox_config: 'sandbox',
      subagents_config: 'subagents',
      memory_config: 'memory',
      'tools.shell_deny_groups': 'shell_deny_groups',
      'other_config.shell_deny_groups': 'shell_deny_groups',
      'other_config.tts_voice_id': 'tts_voice_id',
      'other_config.tts_model_id': 'tts_model_id',
    }),
  );
export type AgentConfig = z.output<typeof agent>;
