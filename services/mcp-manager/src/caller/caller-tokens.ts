import { createECDH, createPrivateKey, type KeyObject, randomUUID } from 'node:crypto';
import type { FetchLike } from '@modelcontextprotocol/client';
import type { Bus } from '#bus';
import type { Clock } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { callerIssuer, Fault, type JsonObject, McpAddress, messageOf } from '#contracts';
import type { Cipher } from '#event-store';
import { Undelivered } from '../upstream/delivery-errors.ts';
import { withHeader } from '../upstream/endpoint.ts';

const ALGORITHM = 'ES256';
const LIFE_SECONDS = 120;
const RENEWAL_MS = 30_000;
/** For a server whose clock is behind. */
const BACKDATING_SECONDS = 10;
const REMEMBERED_COUNT_MAX = 4;

/** Whose requests a connection carries, and where to say so. */
export interface CallerIdentity {
  tenant: string;
  header: string;
  audience: string;
  userId?: string;
  agentId?: string;
}

interface SigningKey {
  privateKey: KeyObject;
  publicJwk: JsonObject & { kid: string };
}

/** It follows from the tenant's data key, so every replica has it and nothing is stored. */
function keyOf(cipher: Cipher): SigningKey {
  const d = cipher.digest('signing key', 'caller tokens');
  const curve = createECDH('prime256v1');
  curve.setPrivateKey(d, 'base64url');
  const point = curve.getPublicKey();
  const [x, y] = [point.toString('base64url', 1, 33), point.toString('base64url', 33)];
  const jwk = { kty: 'EC', crv: 'P-256', x, y };
  return {
    privateKey: createPrivateKey({ key: { ...jwk, d }, format: 'jwk' }),
    publicJwk: { ...jwk, kid: x.slice(0, 12), alg: ALGORITHM, use: 'sig' },
  };
}

/** Signs who is calling. Each tenant has its own key, so none can pose as another at a server. */
export class CallerSigner {
  constructor(
    private readonly config: ConfigCache,
    private readonly bus: Bus,
    readonly clock: Clock,
  ) {}

  async publicKeys(tenant: string): Promise<JsonObject[]> {
    const isKnown = (await this.config.tenants()).includes(tenant);
    const servers = isKnown ? (await this.config.snapshot(tenant)).config.mcp_servers : {};
    if (!Object.values(servers).some(({ caller_token }) => caller_token)) {
      throw new Fault('not_found', 'No server of such a tenant has caller_token.');
    }
    return [keyOf(await this.config.cipherOf(tenant)).publicJwk];
  }

  async sign({ tenant, audience, userId, agentId }: CallerIdentity): Promise<string> {
    const { SignJWT } = await import('jose');
    const { privateKey, publicJwk } = keyOf(await this.config.cipherOf(tenant));
    const { url } = await this.bus.request(McpAddress.get, {});
    const now = Math.floor(this.clock.now().getTime() / 1_000);
    return new SignJWT({ tenant, sub: userId || undefined, agent_id: agentId, jti: randomUUID() })
      .setProtectedHeader({ alg: ALGORITHM, kid: publicJwk.kid, typ: 'JWT' })
      .setIssuer(callerIssuer(url, tenant))
      .setAudience(audience)
      .setIssuedAt(now - BACKDATING_SECONDS)
      .setExpirationTime(now + LIFE_SECONDS)
      .sign(privateKey);
  }
}

/** Puts a token that names the caller on a connection's requests. */
export class CallerTokens {
  /** What a server might echo, and the scrubber must therefore know. */
  secrets: string[] = [];
  private current?: { token: string; renewAtMs: number };

  constructor(
    private readonly identity: CallerIdentity,
    private readonly signer: CallerSigner,
    private readonly fetch: FetchLike,
  ) {}

  readonly authorisedFetch: FetchLike = async (url, init) => {
    const { header } = this.identity;
    const scheme = header.toLowerCase() === 'authorization' ? 'Bearer ' : '';
    return withHeader(this.fetch, header, scheme + (await this.token()))(url, init);
  };

  private async token(): Promise<string> {
    const nowMs = this.signer.clock.now().getTime();
    if (this.current && nowMs < this.current.renewAtMs) return this.current.token;
    const token = await this.signer.sign(this.identity).catch((error: unknown) => {
      throw new Undelivered(`its caller token could not be signed: ${messageOf(error)}`);
    });
    this.current = { token, renewAtMs: nowMs + RENEWAL_MS };
    this.secrets = [token, ...this.secrets].slice(0, REMEMBERED_COUNT_MAX);
    return token;
  }
}
