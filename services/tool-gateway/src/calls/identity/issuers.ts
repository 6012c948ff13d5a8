import { decodeJwt } from 'jose';
import { cacheBytes, type Clock } from '#concurrency';
import type { IssuerConfig, PlatformConfig } from '#config';
import type { ConfigCache } from '#config-cache';
import { Fault, headOf } from '#contracts';
import { Cipher } from '#event-store';
import type { Principal } from '../access.ts';
import { Issuer } from './issuer.ts';
import { SigningKeys } from './signing-keys.ts';
import { TokenCache } from './token-cache.ts';
import { WrongKey } from './wrong-keys.ts';

const TOKEN_LENGTH_MAX = 16 * 1024;
const QUOTED_LENGTH_MAX = 200;

interface Verified {
  principal: Principal;
  audiences: string[];
  /** Whether one of them is the issuer's `audience`, which every front end takes. */
  isForApi: boolean;
}

/** What follows from one state of the platform's configuration. */
interface Trust {
  platform: PlatformConfig;
  issuers: Map<string, Issuer>;
  verified: TokenCache<Verified>;
}

/** The issuers that the platform trusts, and the tokens of theirs that have been verified. */
export class Issuers {
  private trust?: Trust;
  /** By how they are fetched, so that a change of bindings loses none while an issuer is down. */
  private signingKeys = new Map<string, SigningKeys>();
  private knownCipher?: Cipher;

  constructor(
    private readonly config: ConfigCache,
    private readonly clock: Clock,
  ) {}

  /** Seals sign-ins, and digests subjects. It is the installation's, and never changes. */
  async cipher(): Promise<Cipher> {
    this.knownCipher ??= new Cipher([(await this.config.signInSecrets()).key]);
    return this.knownCipher;
  }

  async named(name: string): Promise<Issuer> {
    const issuer = (await this.trustIn(await this.config.platform())).issuers.get(name);
    if (issuer) return issuer;
    const quoted = JSON.stringify(headOf(name, QUOTED_LENGTH_MAX));
    throw new WrongKey(`The issuer ${quoted} is not among identity.issuers.`);
  }

  /** `resources` are the addresses that a token may be for, besides the issuer's audience. */
  async holderOf(token: string, resources: readonly string[] = []): Promise<Principal> {
    const platform = await this.config.platform();
    const { verified } =
      this.trust?.platform === platform ? this.trust : await this.trustIn(platform);
    const found = verified.get(token) ?? (await this.verify(token, verified));
    const { principal, audiences, isForApi } = found;
    if (isForApi) return principal;
    if (audiences.some((audience) => resources.includes(audience))) {
      // Such a token comes from a person's own client, whatever the binding says.
      return { ...principal, userId: principal.userId ?? principal.subject };
    }
    const given = headOf(audiences.join(', '), QUOTED_LENGTH_MAX);
    throw new Fault('unauthenticated', `This token's audience (${given}) is not taken here.`);
  }

  private async verify(token: string, cache: Trust['verified']): Promise<Verified> {
    const issuer = await this.named(issuerOf(token));
    const claims = await issuer.verify(token, this.clock.now());
    const expiresAt = new Date((claims.exp ?? 0) * 1_000);
    if (Number.isNaN(expiresAt.getTime())) {
      throw new Fault('unauthenticated', 'This token has an "exp" that is no time in seconds.');
    }
    const principal = issuer.principalOf(claims, expiresAt);
    const audiences = [claims.aud ?? []].flat().map(String);
    const isForApi = [issuer.config.audience].flat().some((own) => audiences.includes(own));
    const verified = { principal, audiences, isForApi };
    cache.set(principal.tenant ?? '', token, verified);
    return verified;
  }

  private async trustIn(platform: PlatformConfig): Promise<Trust> {
    const cipher = await this.cipher();
    if (this.trust?.platform === platform) return this.trust;
    const before = this.signingKeys;
    this.signingKeys = new Map();
    const issuers = platform.identity.issuers.map((config) => {
      const keys = before.get(routeOf(config)) ?? new SigningKeys(config, this.clock);
      this.signingKeys.set(routeOf(config), keys);
      return [config.issuer, new Issuer(config, keys, cipher)] as const;
    });
    const verified = new TokenCache<Verified>(cacheBytes('tokens'));
    return (this.trust = { platform, issuers: new Map(issuers), verified });
  }
}

const routeOf = ({ issuer, jwks_url, ca, ca_file, token_file }: IssuerConfig): string =>
  JSON.stringify([issuer, jwks_url, ca, ca_file, token_file]);

function issuerOf(token: string): string {
  if (token.length > TOKEN_LENGTH_MAX) {
    throw new WrongKey(`This token is longer than ${TOKEN_LENGTH_MAX} characters.`);
  }
  try {
    return String(decodeJwt(token).iss ?? '');
  } catch {
    throw new WrongKey('This is neither a known key nor a well-formed JWT.');
  }
}
