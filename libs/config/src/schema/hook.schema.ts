import { z } from 'zod';
import { enabled, httpUrl, secretHeaders, slug } from './common.schema.ts';
import { toolEntries } from './tool-policy.schema.ts';

export const hook = z
  .strictObject({
    name: slug,
    event: z.literal('PreToolUse').default('PreToolUse'),
    tools: toolEntries.min(1).default(['*']),
    url: httpUrl.optional(),
    headers: secretHeaders,
    subject: z
      .string()
      .regex(/^[\w-]+(\.[\w-]+)*$/, 'must be words of letters, digits, "-" or "_", joined by dots')
      .optional()
      .describe("A name under toolplane.hooks.<tenant>. With no url, the hook's own name."),
    timeout_ms: z.int().min(1).max(30_000).default(5_000),
    enabled,
  })
  .refine(({ url, subject }) => url === undefined || subject === undefined, {
    error: 'has both url and subject. Keep one',
  });
export type HookConfig = z.output<typeof hook>;

/** Always under the tenant's own prefix, whether or not the configuration spells it out. */
export function hookSubject(tenant: string, { name, subject = name }: HookConfig): string {
  const prefix = `toolplane.hooks.${tenant}.`;
  return subject.startsWith(prefix) ? subject : prefix + subject;
}
