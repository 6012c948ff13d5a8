import type { FetchLike } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { reasonOf, Undelivered } from './delivery-errors.ts';
import { withHeader } from './endpoint.ts';
import { refusesCredentials } from './refusals.ts';

const TOKEN_TIMEOUT_MS = 15_000;
const EARLY_REFRESH_MAX_MS = 60_000;

/** A little before its end, so that a token does not expire on its way. */
export const renewalAfterMs = (lifeMs: number): number =>
  lifeMs - Math.min(lifeMs / 10, EARLY_REFRESH_MAX_MS);

export interface OAuthClient {
  token_url: string;
  client_id: string;
  client_secret: string;
  scope?: string;
  /** The server that the token is for (RFC 8707). */
  resource: string;
}

const tokenReply = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  expires_in: z.coerce.number().positive().optional().catch(undefined),
});
const errorReply = z.object({ error: z.string().regex(/^\w{1,64}$/) });

/**
 * The client credentials grant. However many requests need a token, one of them fetches it.
 *
 * Not openid-client (6.9): it refuses a token that comes without `token_type`, with `expires_in:
 * null` or with `scope` as a list, and sends the id `my-client` in Basic authentication as
 * `my%2Dclient`, which only an issuer that decodes it knows.
 */
export class OAuthTokens {
  private current?: { token: string; refreshAtMs: number };
  private previous?: string;
  private refreshing?: Promise<string>;
  private sendsSecretInBody = false;

  constructor(
    private readonly client: OAuthClient,
    private readonly fetch: FetchLike,
    private readonly fetchFromIssuer: FetchLike,
    private readonly now: () => number = Date.now,
  ) {}

  /** What a server might echo, and the scrubber must therefore know. */
  get secrets(): string[] {
    return [this.current?.token, this.previous].filter((token) => token !== undefined);
  }

  /** A request that was turned away for its token is sent once more, with a new one. */
  readonly authorisedFetch: FetchLike = async (url, init) => {
    const token = await this.token();
    const fetch = this.fetchWith(token);
    const response = await fetch(url, init);
    if (response.status !== 401) return response;
    if (this.current?.token === token) this.current.refreshAtMs = 0;
    if (!(await refusesCredentials({ fetch, url, init }))) return response;
    await response.body?.cancel();
    return this.fetchWith(await this.token())(url, init);
  };

  private fetchWith(token: string): FetchLike {
    return withHeader(this.fetch, 'Authorization', `Bearer ${token}`);
  }

  private async token(): Promise<string> {
    if (this.current && this.now() < this.current.refreshAtMs) return this.current.token;
    this.refreshing ??= this.refresh()
      .catch((error: unknown) => {
        throw new Undelivered(`no OAuth token could be had: ${reasonOf(error)}`);
      })
      .finally(() => (this.refreshing = undefined));
    return this.refreshing;
  }

  private async refresh(): Promise<string> {
    let response = await this.requestToken(this.sendsSecretInBody);
    if (response.status === 400 || response.status === 401) {
      // Basic authentication is the standard, but some issuers read only the body.
      await response.body?.cancel();
      response = await this.requestToken(!this.sendsSecretInBody);
      if (response.ok) this.sendsSecretInBody = !this.sendsSecretInBody;
    }
    const body: unknown = await response.json().catch(() => undefined);
    const { data } = tokenReply.safeParse(body);
    if (!response.ok || !data) {
      const cause = errorReply.safeParse(body).data?.error ?? 'no access_token';
      throw new Error(`the issuer answered HTTP ${response.status} (${cause})`);
    }
    const lifeMs = (data.expires_in ?? Infinity) * 1_000;
    const refreshAtMs = this.now() + renewalAfterMs(lifeMs);
    this.previous = this.current?.token;
    this.current = { token: data.access_token, refreshAtMs };
    return data.access_token;
  }

  private requestToken(secretInBody: boolean): Promise<Response> {
    const { token_url, client_id, client_secret, scope, resource } = this.client;
    const pair = `${encodeURIComponent(client_id)}:${encodeURIComponent(client_secret)}`;
    return this.fetchFromIssuer(token_url, {
      method: 'POST',
      headers: {
        Accept: 'application/json',
        'Content-Type': 'application/x-www-form-urlencoded',
        ...(!secretInBody && { Authorization: `Basic ${Buffer.from(pair).toString('base64')}` }),
      },
      body: new URLSearchParams({
        grant_type: 'client_credentials',
        resource,
        ...(scope && { scope }),
        ...(secretInBody && { client_id, client_secret }),
      }).toString(),
      redirect: 'manual',
      signal: AbortSignal.timeout(TOKEN_TIMEOUT_MS),
    });
  }
}
