import { hash } from 'node:crypto';

const ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** The same key always gives the same id, which is what makes starting something idempotent. */
export function idOf(kind: 'run' | 'delivery' | 'schedule', tenant: string, key: string): string {
  const digits = hash('sha256', JSON.stringify([kind, tenant, key]), 'hex');
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

export const isId = (text: string): boolean => ID.test(text);
