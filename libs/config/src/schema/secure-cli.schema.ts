import { z } from 'zod';
import { domains, enabled, id, keyedBy, secretEnv, spellings, texts } from './common.schema.ts';

const overridable = {
  env: secretEnv,
  deny_args: texts.optional().describe('RE2 patterns, searched in the arguments.'),
  deny_verbose: texts.optional().describe('RE2 patterns, matched at the start of each argument.'),
  timeout_seconds: z.int().min(1).max(3_600).optional(),
  tips: z.string().optional().describe("Shown in the exec tool's description."),
};

const fullGrant = z.strictObject({ agent_id: id, enabled, ...overridable });
export type CliGrant = z.output<typeof fullGrant>;

const grant = z
  .union([id, fullGrant])
  .transform((given): CliGrant =>
    typeof given === 'string' ? { agent_id: given, enabled: true, env: {} } : given,
  );

export const secureCli = z
  .strictObject({
    binary_name: z
      .string()
      .regex(/^\w[\w.+-]{0,63}$/, "must be a program's name, without its folder"),
    binary_path: z.string().startsWith('/', 'must be an absolute path').optional(),
    preset: z.enum(['gh', 'gcloud', 'aws', 'kubectl', 'terraform', 'git']).optional(),
    adapter_name: z.string().optional().describe('`git`, or else `passthrough`.'),
    description: z.string().optional(),
    helpers: z
      .array(z.string().regex(/^[\w.+*?-]+$/, "must be a program's name, without its folder"))
      .optional()
      .describe("Programs that it may start, besides its preset's. `*` and `?` are wildcards."),
    allowed_domains: domains.optional().describe("Hosts that it may reach, besides its service's."),
    workspace_code: z
      .enum(['never', 'ask', 'allow'])
      .optional()
      .describe("Whether it may run the workspace's code: `ask` for Terraform, and else `never`."),
    ...overridable,
    is_global: z.boolean().default(false).describe('Every agent may use it, without a grant.'),
    grants: z
      .array(grant)
      .meta({ ...keyedBy('agent_id'), whole: true })
      .default([]),
    enabled,
  })
  .meta(spellings({ encrypted_env: 'env', adapter: 'adapter_name' }));
export type SecureCliConfig = z.output<typeof secureCli>;
