import { z } from 'zod';
import { ok, refuse, type Result } from '#contracts';
import { hashKey, KEY_KINDS, tenantOfKey } from '../snapshot/api-key.ts';
import { id } from './common.schema.ts';

export const DIGEST_PREFIX = 'sha256:';
const DIGEST = /^sha256:[0-9a-f]{64}$/;

/** A key is replaced by its digest as soon as it is read, so nothing stores or shows it. */
export function digestOfKey(written: string, tenant: string): Result<string> {
  const text = written.trim();
  if (DIGEST.test(text)) return ok(text);
  if (tenantOfKey(text) === tenant) return ok(DIGEST_PREFIX + hashKey(text));
  const advice = `Make one with: echo tp_${tenant}_$(openssl rand -hex 20)`;
  return refuse(
    'bad_request',
    `is neither a key of ${tenant} nor the sha256: digest of one. ${advice}`,
  );
}

export const declaredKey = z.strictObject({
  key: z
    .string()
    .meta({ key_digest: true })
    .describe('The key, or sha256: and its digest in hex. Only the digest is stored.'),
  kind: z.enum(KEY_KINDS).default('agent'),
  agent_ids: z.array(id).default([]).describe('Empty means every agent.'),
  user_id: id.optional().describe('The only user that it may name.'),
  expires_at: z.iso
    .datetime({ offset: true, error: 'must be a time such as 2040-01-05T09:00:00Z' })
    .optional(),
});
export type DeclaredKey = z.output<typeof declaredKey>;
