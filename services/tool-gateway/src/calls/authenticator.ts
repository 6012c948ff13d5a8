import type { Envelope } from '#bus';
import type { Clock } from '#concurrency';
import {
  bindingOfHolder,
  hashKey,
  type KeyRecord,
  type Snapshot,
  subjectOfHolder,
  tenantOfKey,
} from '#config';
import type { ConfigCache } from '#config-cache';
import { Fault, isFault } from '#contracts';
import type { ServiceSettings } from '#service';
import { type Access, MASTER, type Principal, principalOfBinding } from './access.ts';
import type { Issuers } from './identity/issuers.ts';
import type { KeyUses } from './identity/key-uses.ts';
import { SIGN_IN_KEY, type SignIns } from './identity/sign-ins.ts';
import { WrongKey, WrongKeys } from './identity/wrong-keys.ts';

export const TENANT_HEADER = 'Toolplane-Tenant';

const BEARER = /^\s*Bearer +(?=\S)/i;
/** Two JSON objects in base64. */
const JWT_START = /^e[wy][\w-]{14,}\.e[wy]/;
/** NATS does not say where a message came from. */
const UNKNOWN_SOURCE = 'unknown';
const TRACEPARENT = /^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$/;

const principalsByHash = new WeakMap<Snapshot, Map<string, Principal>>();

/** Who made a request, as far as work that has waited remembers it. */
type Holder = Pick<Principal, 'id' | 'name' | 'userId' | 'subject' | 'expiresAt'>;

const toPrincipal = (key: KeyRecord, tenant: string): Principal => ({
  id: key.id,
  name: key.name,
  kind: key.kind,
  tenant,
  agentIds: key.agent_ids,
  userId: key.user_id,
  expiresAt: key.expires_at ? new Date(key.expires_at) : undefined,
});

export function bearerOf(authorization: string): string {
  const scheme = BEARER.exec(authorization);
  if (scheme) return authorization.slice(scheme[0].length).trimEnd();
  throw new Fault('unauthenticated', 'Send the header "Authorization: Bearer <key>".');
}

function holderIn(snapshot: Snapshot, holder: Holder): Principal {
  if (holder.id === MASTER.id) return MASTER;
  const key = snapshot.keys.find(({ id }) => id === holder.id);
  if (key) return toPrincipal(key, snapshot.tenant);
  const binding = bindingOfHolder(snapshot.platform, holder.id);
  if (binding) return { ...holder, ...principalOfBinding(binding, holder.id, holder.name) };
  if (subjectOfHolder(holder.id)) {
    throw new Fault('denied', 'The binding that let its caller in has been changed or removed.');
  }
  throw new Fault('denied', 'The key that made this call has been revoked.');
}

function principalIn(snapshot: Snapshot, hash: string): Principal | undefined {
  let byHash = principalsByHash.get(snapshot);
  if (!byHash) {
    byHash = new Map(snapshot.keys.map((key) => [key.hash, toPrincipal(key, snapshot.tenant)]));
    principalsByHash.set(snapshot, byHash);
  }
  return byHash.get(hash);
}

/** The key, or a token's binding, decides the tenant. Only the master may name one, in a header. */
export class Authenticator {
  private readonly masterHashes: Set<string>;
  private readonly wrongKeys: WrongKeys;

  constructor(
    private readonly config: ConfigCache,
    settings: ServiceSettings,
    private readonly issuers: Issuers,
    private readonly signIns: SignIns,
    private readonly keyUses: KeyUses,
    private readonly clock: Clock,
  ) {
    this.wrongKeys = new WrongKeys(clock);
    this.masterHashes = new Set(settings.masterKeys.map(hashKey));
  }

  /**
   * Takes the value of an Authorization header, and the sender's address. `resources` gives the
   * audiences that a token may have here, besides its issuer's usual one.
   */
  async identify(
    authorization: string,
    source = UNKNOWN_SOURCE,
    resources?: () => readonly string[],
  ): Promise<Principal> {
    const key = bearerOf(authorization);
    try {
      const isToken = JWT_START.test(key);
      const principal = await (isToken
        ? this.issuers.holderOf(key, resources?.())
        : this.holderOf(key));
      this.requireUnexpired(principal);
      if (principal.subject === undefined && principal !== MASTER) this.keyUses.note(principal.id);
      return principal;
    } catch (error) {
      if (error instanceof WrongKey) await this.wrongKeys.slow(source);
      throw error;
    }
  }

  requireUnexpired({ expiresAt, subject }: Principal): void {
    if (!expiresAt || this.clock.now().getTime() < expiresAt.getTime()) return;
    const what = subject === undefined ? 'key' : 'token';
    throw new Fault('unauthenticated', `This ${what} has expired, at ${expiresAt.toISOString()}.`);
  }

  /** Admits an agent loop's request. */
  async admit(
    { header, source }: Pick<Envelope, 'header' | 'source'>,
    resources?: () => readonly string[],
  ): Promise<Access> {
    const principal = await this.identify(header('Authorization'), source, resources);
    if (principal.kind === 'approver') throw new Fault('denied', 'This key is for approvals only.');
    if (principal.kind === 'viewer') throw new Fault('denied', 'A viewer can only read records.');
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

  /** For work that has waited: the configuration of now, unless its key or binding is gone. */
  async reenter(tenant: string, holder: Holder, traceparent: string): Promise<Access> {
    return this.enter(holderIn(await this.config.snapshot(tenant), holder), tenant, traceparent);
  }

  private async holderOf(key: string): Promise<Principal> {
    const hash = hashKey(key);
    if (this.masterHashes.has(hash)) return MASTER;
    if (SIGN_IN_KEY.test(key)) return this.signIns.holderOf(hash);
    const tenant = tenantOfKey(key);
    const principal = tenant === undefined ? undefined : await this.findKey(tenant, hash);
    if (!principal) throw new WrongKey('This key is unknown or has been revoked.');
    return principal;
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
