import { z } from 'zod';
import { enabled, id, jsonObject, secretEnv, spellings } from './common.schema.ts';

export const customTool = z
  .strictObject({
    name: z
      .string()
      .regex(
        /^[a-z][a-z0-9_]{0,63}$/,
        'must be 1 to 64 lower-case letters, digits or "_", and start with a letter',
      ),
    agent_id: id.optional().describe('Left out: every agent.'),
    description: z.string().min(1),
    parameters: jsonObject.describe('JSON Schema of the arguments.'),
    command: z.string().min(1).describe('A shell command with {{.name}} placeholders.'),
    working_dir: z.string().min(1).optional(),
    capability: z.enum(['read-only', 'mutating']).optional(),
    timeout_seconds: z.int().min(1).max(3_600).default(60),
    env: secretEnv,
    enabled,
  })
  .meta(spellings({ encrypted_env: 'env' }));
export type CustomToolConfig = z.output<typeof customTool>;
