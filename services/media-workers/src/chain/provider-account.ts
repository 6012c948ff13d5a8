import { allowPrivateFor, baseUrlFor, own, secretPath, type Snapshot } from '#config';
import { ok, refuse, type Result } from '#contracts';
import { type Egress, egressFor } from '#egress';
import { factsOf, isCatalogued } from './provider-catalogue.ts';

/** A tenant's configuration together with its decrypted secrets. */
export interface Tenancy {
  snapshot: Snapshot;
  secrets: Record<string, string>;
}

/** All that is needed to reach one provider for one tenant. */
export interface Account {
  provider: string;
  baseUrl: string;
  key: string;
  headers: Record<string, string>;
  /** Reaches the base URL wherever it is, since only the master can set one. */
  egress: Egress;
  /** For URLs in the provider's replies. */
  replyEgress: Egress;
}

/** A pasted key often brings a line break with it. */
export const secretOf = ({ secrets }: Tenancy, name: string): string =>
  own(secrets, secretPath('secrets', name))?.trim() ?? '';

/** `otherUrl` replaces the base URL. It needs no key, and must pass the egress guard. */
export function accountOf(tenancy: Tenancy, provider: string, otherUrl?: string): Result<Account> {
  const facts = factsOf(provider);
  const baseUrl = otherUrl ?? baseUrlFor(tenancy.snapshot, provider) ?? facts.baseUrl;
  if (baseUrl === undefined) {
    return refuse('unavailable', `unknown provider (set providers.${provider}.base_url)`);
  }
  const key = facts.secret === undefined ? '' : secretOf(tenancy, facts.secret);
  const needsKey = facts.secret !== undefined && isCatalogued(provider) && otherUrl === undefined;
  if (key === '' && needsKey) {
    return refuse('unavailable', `no key (set the secret ${facts.secret})`);
  }
  const allowed = allowPrivateFor(tenancy.snapshot);
  return ok({
    provider,
    baseUrl: baseUrl.replace(/\/+$/, ''),
    key,
    headers: facts.headers(key),
    egress: egressFor(otherUrl ? allowed : [...allowed, new URL(baseUrl).hostname]),
    replyEgress: egressFor(allowed),
  });
}
