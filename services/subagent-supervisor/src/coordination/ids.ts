import { hash } from 'node:crypto';

/** The same key always gives the same id, which is what makes starting something idempotent. */
export function idOf(kind: string, tenant: string, key: string): string {
  const digits = hash('sha256', JSON.stringify([kind, tenant, key]), 'hex');
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}
