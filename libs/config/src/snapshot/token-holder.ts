import { hash } from 'node:crypto';
import type { Binding } from '../schema/identity.schema.ts';
import type { PlatformConfig } from '../schema/installation.schema.ts';
import type { Snapshot } from './snapshot.ts';

/**
 * The holder of a token has the id `oidc_<binding>_<subject>` where a key has its own. So work that
 * waits outlives the token, and ends with the binding as it would with a key.
 */
const HOLDER_ID = /^oidc_([0-9a-f]{16})_(.+)$/;

const bindingsById = new WeakMap<PlatformConfig, Map<string, Binding>>();

export function bindingIdOf(issuer: string, binding: Binding): string {
  const { when, role, tenant, agent_ids, user_claim } = binding;
  const terms = JSON.stringify([issuer, when, role, tenant, agent_ids, user_claim]);
  return hash('sha256', terms, 'hex').slice(0, 16);
}

export const holderId = (bindingId: string, subject: string): string =>
  `oidc_${bindingId}_${subject}`;

/** The same for one person or workload under any binding. Undefined for a key. */
export const subjectOfHolder = (id: string): string | undefined => HOLDER_ID.exec(id)?.[2];

export function bindingOfHolder(platform: PlatformConfig, id: string): Binding | undefined {
  let byId = bindingsById.get(platform);
  if (!byId) {
    const entries = platform.identity.issuers.flatMap(({ issuer, bindings }) =>
      bindings.map((binding) => [bindingIdOf(issuer, binding), binding] as const),
    );
    bindingsById.set(platform, (byId = new Map(entries)));
  }
  return byId.get(HOLDER_ID.exec(id)?.[1] ?? '');
}

/** Whether the key or the binding behind an id still stands. Expiry takes neither away. */
export const isStillGranted = ({ keys, platform }: Snapshot, id: string): boolean =>
  keys.some((key) => key.id === id) || bindingOfHolder(platform, id) !== undefined;
