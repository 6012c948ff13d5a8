import { readFile } from 'node:fs/promises';
import { createLocalJWKSet, type JSONWebKeySet, type JWTVerifyGetKey } from 'jose';
import { Batcher, type Clock, pause } from '#concurrency';
import type { IssuerConfig } from '#config';
import { Fault, type JsonObject, messageOf } from '#contracts';
import { log } from '#telemetry';
import { fetchFor } from './issuer-fetch.ts';

/** How long a key that the issuer has withdrawn may go unnoticed. */
const FRESH_MS = 5 * 60_000;
/** Made-up key ids must not turn the gateway against the issuer. */
const FETCH_GAP_MS = 1_000;
const WAITING_MAX = 1_000;

const JWT = /^[\w-]+\.[\w-]+\.[\w-]*$/;

/** An issuer's public keys. Those that are known stay good for as long as it cannot be reached. */
export class SigningKeys {
  private known?: JWTVerifyGetKey;
  private staleAtMs = 0;
  private nextFetchAtMs = 0;
  /** A batch begins after it was asked for, so it has any key that signed before then. */
  private readonly fetches = new Batcher<void, JWTVerifyGetKey>({
    name: "an issuer's keys",
    batchSizeMax: WAITING_MAX,
    queueSizeMax: WAITING_MAX,
    flush: async (waiting) => {
      const keys = await this.fetch();
      return waiting.map(() => keys);
    },
  });

  constructor(
    private readonly issuer: IssuerConfig,
    private readonly clock: Clock,
  ) {}

  async current(): Promise<JWTVerifyGetKey> {
    if (!this.known) return this.latest();
    const nowMs = this.clock.now().getTime();
    if (nowMs < this.staleAtMs) return this.known;
    this.staleAtMs = nowMs + FRESH_MS;
    const { known } = this;
    return this.latest().catch(() => known);
  }

  latest(): Promise<JWTVerifyGetKey> {
    return this.fetches.submit();
  }

  private async fetch(): Promise<JWTVerifyGetKey> {
    const { issuer, jwks_url } = this.issuer;
    const gapLeftMs = this.nextFetchAtMs - this.clock.now().getTime();
    await pause(Math.min(Math.max(gapLeftMs, 0), FETCH_GAP_MS));
    this.nextFetchAtMs = this.clock.now().getTime() + FETCH_GAP_MS;
    try {
      const keys: unknown = await this.read(jwks_url ?? (await this.discover()));
      this.known = createLocalJWKSet(keys as JSONWebKeySet);
      this.staleAtMs = this.clock.now().getTime() + FRESH_MS;
      return this.known;
    } catch (error) {
      log.warn({ error, issuer }, "An issuer's keys could not be read");
      const cause = `the keys of ${issuer} cannot be read: ${messageOf(error)}`;
      throw new Fault('unavailable', `The key that signed this token is unknown, and ${cause}`);
    }
  }

  private async discover(): Promise<string> {
    const { issuer } = this.issuer;
    const found = await this.read(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
    if (found.issuer !== issuer) throw new Error(`it calls itself ${String(found.issuer)}`);
    if (typeof found.jwks_uri !== 'string') throw new Error('its discovery gives no jwks_uri');
    return found.jwks_uri;
  }

  private async read(url: string): Promise<JsonObject> {
    const response = await fetchFor(this.issuer)(url, { headers: await this.credentials() });
    const text = await response.text();
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    return JSON.parse(text) as JsonObject;
  }

  private async credentials(): Promise<Record<string, string>> {
    const { token_file } = this.issuer;
    if (!token_file) return {};
    const token = (await readFile(token_file, 'utf8')).trim();
    // No other file of the gateway's may be sent anywhere.
    if (!JWT.test(token)) throw new Error('its token_file holds no JWT');
    return { authorization: `Bearer ${token}` };
  }
}
