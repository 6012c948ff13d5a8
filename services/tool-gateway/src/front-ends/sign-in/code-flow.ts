import * as oidc from 'openid-client';
import type { Clock } from '#concurrency';
import type { IssuerConfig } from '#config';
import type { ConfigCache } from '#config-cache';
import { Fault, isFault, messageOf } from '#contracts';
import { fetchFor } from '../../calls/identity/issuer-fetch.ts';
import type { Claims, Issuer } from '../../calls/identity/issuer.ts';
import type { Issuers } from '../../calls/identity/issuers.ts';

const USUAL_SCOPES = ['profile', 'email', 'groups'];
const TICKET_MS = 10 * 60_000;
const DISCOVERY_FRESH_MS = 60_000;
const TICKET = 'sign-in ticket';

/** Whoever began a sign-in keeps this, sealed. So only they can finish it, and on any replica. */
interface Ticket {
  issuer: string;
  redirectUri: string;
  verifier: string;
  state: string;
  nonce: string;
  untilMs: number;
}

/** OpenID Connect's authorization code flow, with PKCE. */
export class CodeFlow {
  /** Anyone may begin a sign-in, and that must not become a request to the issuer each time. */
  private readonly clients = new WeakMap<
    IssuerConfig,
    { client: Promise<oidc.Configuration>; untilMs: number }
  >();

  constructor(
    private readonly issuers: Issuers,
    private readonly config: ConfigCache,
    private readonly clock: Clock,
  ) {}

  /** `stateSuffix` comes back with the issuer's answer. */
  async begin(
    issuer: string,
    redirectUri: string,
    stateSuffix: string,
  ): Promise<{ url: string; ticket: string }> {
    const { config } = await this.issuers.named(issuer);
    const client = await this.clientOf(config);
    const offered = client.serverMetadata().scopes_supported ?? ['profile', 'email'];
    const scopes = config.scopes ?? USUAL_SCOPES.filter((scope) => offered.includes(scope));
    const ticket: Ticket = {
      issuer,
      redirectUri,
      verifier: oidc.randomPKCECodeVerifier(),
      state: oidc.randomState() + stateSuffix,
      nonce: oidc.randomNonce(),
      untilMs: this.clock.now().getTime() + TICKET_MS,
    };
    const url = oidc.buildAuthorizationUrl(client, {
      redirect_uri: redirectUri,
      scope: [...new Set(['openid', ...scopes])].join(' '),
      state: ticket.state,
      nonce: ticket.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(ticket.verifier),
      code_challenge_method: 'S256',
    });
    const cipher = await this.issuers.cipher();
    return { url: url.href, ticket: cipher.seal(JSON.stringify(ticket), TICKET) };
  }

  /** `answer` is the query with which the issuer sent the person back. */
  async finish(sealed: string, answer: string): Promise<{ issuer: Issuer; claims: Claims }> {
    const ticket = await this.open(sealed);
    const issuer = await this.issuers.named(ticket.issuer);
    const client = await this.clientOf(issuer.config);
    const url = Object.assign(new URL(ticket.redirectUri), { search: answer });
    try {
      const tokens = await oidc.authorizationCodeGrant(client, url, {
        pkceCodeVerifier: ticket.verifier,
        expectedState: ticket.state,
        expectedNonce: ticket.nonce,
      });
      const claims = await issuer.verify(tokens.id_token ?? '', this.clock.now());
      // Many issuers leave groups and names out of the ID token.
      const more = client.serverMetadata().userinfo_endpoint
        ? await oidc.fetchUserInfo(client, tokens.access_token, String(claims.sub))
        : {};
      return { issuer, claims: { ...more, ...claims } };
    } catch (error) {
      if (isFault(error)) throw error;
      throw new Fault(
        'unauthenticated',
        `Signing in at ${ticket.issuer} failed: ${causeOf(error)}`,
      );
    }
  }

  /** Where the person can end their session at the issuer too, if it has such a page. */
  async signOutUrl(issuer: string): Promise<string | undefined> {
    const client = await this.clientOf((await this.issuers.named(issuer)).config);
    return client.serverMetadata().end_session_endpoint && oidc.buildEndSessionUrl(client).href;
  }

  private async open(sealed: string): Promise<Ticket> {
    const cipher = await this.issuers.cipher();
    let ticket: Ticket;
    try {
      ticket = JSON.parse(cipher.open(sealed, TICKET)) as Ticket;
    } catch {
      throw new Fault('bad_request', 'This sign-in was not begun here.');
    }
    if (this.clock.now().getTime() < ticket.untilMs) return ticket;
    throw new Fault('unauthenticated', 'Signing in took more than 10 minutes. Begin again.');
  }

  private clientOf(config: IssuerConfig): Promise<oidc.Configuration> {
    const nowMs = this.clock.now().getTime();
    const known = this.clients.get(config);
    if (known && nowMs < known.untilMs) return known.client;
    const client = this.discover(config);
    this.clients.set(config, { client, untilMs: nowMs + DISCOVERY_FRESH_MS });
    client.catch(() => this.clients.delete(config));
    return client;
  }

  private async discover(config: IssuerConfig): Promise<oidc.Configuration> {
    const { issuer, client_id } = config;
    if (!client_id) throw new Fault('bad_request', `${issuer} has no client_id to sign in with.`);
    const { client_secrets } = await this.config.signInSecrets();
    const fetch = fetchFor(config);
    return oidc
      .discovery(new URL(issuer), client_id, undefined, proofOf(client_secrets[issuer]), {
        [oidc.customFetch]: (url, init) => fetch(url, init as RequestInit),
        // Our `fetch` insists on https itself, except on loopback.
        execute: [oidc.allowInsecureRequests],
      })
      .catch((error: unknown) => {
        throw new Fault('unavailable', `${issuer} cannot be reached: ${causeOf(error)}`);
      });
  }
}

/** Basic is the one way that every issuer must take, unless it says that it does not. */
function proofOf(secret: string | undefined): oidc.ClientAuth {
  if (!secret) return oidc.None();
  return (server, ...rest) => {
    const ways = server.token_endpoint_auth_methods_supported ?? ['client_secret_basic'];
    const way = ways.includes('client_secret_basic')
      ? oidc.ClientSecretBasic
      : oidc.ClientSecretPost;
    return way(secret)(server, ...rest);
  };
}

function causeOf(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError) {
    return [error.error, error.error_description].filter(Boolean).join(': ');
  }
  if (error instanceof oidc.WWWAuthenticateChallengeError) {
    return (
      error.cause[0]?.parameters.error ?? "it refused the gateway's client_id or client_secret"
    );
  }
  const { cause } = error as Error;
  return messageOf(cause instanceof Error ? cause : error);
}
