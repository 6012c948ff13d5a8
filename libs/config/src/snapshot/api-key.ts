import { hash, randomBytes } from 'node:crypto';
import { TENANT_NAME } from '../schema/common.schema.ts';

export const KEY_KINDS = ['admin', 'agent', 'approver', 'viewer'] as const;
export type KeyKind = (typeof KEY_KINDS)[number];

export interface KeyRecord {
  id: string;
  name: string;
  hash: string;
  kind: KeyKind;
  /** Empty means every agent. */
  agent_ids: string[];
  /** The only user that it may name. */
  user_id?: string;
  expires_at?: string;
}

const KEY = /^tp_(.+)_[0-9a-f]{40}$/;
const KEY_BYTES = 20;

export function makeKey(tenant: string, entropy: Buffer = randomBytes(KEY_BYTES)): string {
  return `tp_${tenant}_${entropy.subarray(0, KEY_BYTES).toString('hex')}`;
}

/** The tenant that a key claims. Only its hash in that tenant's snapshot proves the claim. */
export function tenantOfKey(key: string): string | undefined {
  const tenant = KEY.exec(key)?.[1];
  return tenant !== undefined && TENANT_NAME.test(tenant) ? tenant : undefined;
}

/** Keys hold 160 random bits, so a slow or salted hash would add nothing. */
export const hashKey = (key: string): string => hash('sha256', key, 'hex');
