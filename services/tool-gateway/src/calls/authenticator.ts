import type { Envelope } from '#bus';
import { hashKey, type KeyRecord, type Snapshot, tenantOfKey } from '#config';
import type { ConfigCache } from '#config-cache';
import { Fault, isFault } from '#contracts';
import type { ServiceSettings } from '#service';
import type { Access, Principal } from './access.ts';

export const TENANT_HEADER = 'Toolplane-Tenant';
const MASTER: Principal = { id: 'master', name: 'master', kind: 'master', agentIds: [] };

const BEARER = /^Bearer +(\S+)$/i;
const TRACEPARENT = /^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$/;

const principalsByHash = new WeakMap<Snapshot, Map<string, Principal>>();

const toPrincipal = ({ id, name, kind, agent_ids }: KeyRecord, tenant: string): Principal => ({
  id,
  name,
  kind,
  tenant,
  agentIds: agent_ids,
});

function principalIn(snapshot: Snapshot, hash: string): Principal | undefined {
  let byHash = principalsByHash.get(snapshot);
  if (!byHash) {
    byHash = new Map(snapshot.keys.map((key) => [key.hash, toPrincipal(key, snapshot.tenant)]));
    principalsByHash.set(snapshot, byHash);
  }
  return byHash.get(hash);
}

/** The key decides the tenant. Only the master may name one, in a header. */
export class Authenticator {
  private readonly masterHashes: Set<string>;

  constructor(
    private readonly config: ConfigCache,
    settings: ServiceSettings,
  ) {
    this.masterHashes = new Set(settings.masterKeys.map(hashKey));
  }

  /** Takes the value of an Authorization header. */
  async identify(authorization: string): Promise<Principal> {
    const key = BEARER.exec(authorization.trim())?.[1];
    if (!key) throw new Fault('unauthenticated', 'Send the header "Authorization: Bearer <key>".');
    const hash = hashKey(key);
    if (this.masterHashes.has(hash)) return MASTER;
    const tenant = tenantOfKey(key);
    const principal = tenant === undefined ? undefined : await this.findKey(tenant, hash);
    if (!principal) throw new Fault('unauthenticated', 'This key is unknown or has been revoked.');
    return principal;
  }

  /** Admits an agent loop's request. */
  async admit({ header }: Pick<Envelope, 'header'>): Promise<Access> {
    const principal = await this.identify(header('Authorization'));
    if (principal.kind === 'approver') throw new Fault('denied', 'This key is for approvals only.');
    const tenant = principal.tenant ?? header(TENANT_HEADER);
    if (!tenant) throw new Fault('bad_request', `A master key needs the header ${TENANT_HEADER}.`);
    return this.enter(principal, tenant, header('traceparent'));
  }

  async enter(principal: Principal, tenant: string, traceparent = ''): Promise<Access> {
    if (principal.kind !== 'master' && principal.tenant !== tenant) {
      throw new Fault('denied', 'This key belongs to another tenant.');
    }
    const snapshot = await this.config.snapshot(tenant);
    const secrets = await this.config.secrets(tenant);
    return {
      principal,
      tenant,
      snapshot,
      secrets,
      traceparent: TRACEPARENT.test(traceparent) ? traceparent : '',
    };
  }

  /** For work that has waited: the configuration of now, if the key is still good. */
  async reenter(tenant: string, keyId: string, traceparent: string): Promise<Access> {
    const key = (await this.config.snapshot(tenant)).keys.find(({ id }) => id === keyId);
    const principal = keyId === MASTER.id ? MASTER : key && toPrincipal(key, tenant);
    if (!principal) throw new Fault('denied', 'The key that made this call has been revoked.');
    return this.enter(principal, tenant, traceparent);
  }

  private async findKey(tenant: string, hash: string): Promise<Principal | undefined> {
    try {
      const cached = principalIn(await this.config.snapshot(tenant), hash);
      if (cached) return cached;
      // The key may be moments old.
      await this.config.confirm();
      return principalIn(await this.config.snapshot(tenant), hash);
    } catch (error) {
      if (isFault(error, 'not_found')) return undefined;
      throw error;
    }
  }
}
