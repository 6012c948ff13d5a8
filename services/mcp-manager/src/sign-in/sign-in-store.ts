import { randomUUID } from 'node:crypto';
import { type Clock, pause } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import type { Cipher, Database, Sql } from '#event-store';
import { Undelivered } from '../upstream/delivery-errors.ts';
import { ClientIssuerRow, SignInRow } from './sign-in.entity.ts';
import type { Authority, Grant, SignInTarget } from './sign-in.types.ts';

/** Longer than a request to the issuer may take. */
const RENEWAL_LEASE = '20 seconds';
const RENEWAL_WAIT_MS = 25_000;
const RENEWAL_POLL_MS = 50;

export interface SignIn {
  row: SignInRow;
  grant: Grant;
}

type Key = Pick<SignInRow, 'tenant' | 'server' | 'person'>;

const placeOf = ({ server, person }: Key): string => `mcp.sign_ins/${server}/${person}`;

export const grantIn = (row: SignInRow, cipher: Cipher): Grant =>
  JSON.parse(cipher.open(row.sealed, placeOf(row))) as Grant;

/** Users' tokens. They are read for each request, so a revocation holds on every replica at once. */
export class SignInStore {
  private readonly renewals = new Map<string, Promise<SignIn | undefined>>();

  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly clock: Clock,
  ) {}

  async find(
    { tenant, server, binding }: SignInTarget,
    userId: string,
  ): Promise<SignIn | undefined> {
    const person = (await this.config.cipherOf(tenant)).person(userId);
    const row = await this.database
      .repository(SignInRow)
      .findOneBy({ tenant, server, person, binding });
    return row ? this.open(row) : undefined;
  }

  /** Undefined if the user must sign in. Throws `Undelivered` while the issuer is down. */
  async current(target: SignInTarget, userId: string): Promise<SignIn | undefined> {
    const found = await this.find(target, userId);
    const life = found?.grant.life;
    if (!life || this.nowMs < (found.grant.refreshToken ? life.renewAtMs : life.endsAtMs))
      return found;
    return this.renewed(target, found).catch((error: unknown) => {
      if (this.nowMs < life.endsAtMs) return found;
      throw error;
    });
  }

  /** What follows `stale`. A refresh token may work only once, so one caller of all replicas uses it. */
  renewed(target: SignInTarget, stale: SignIn): Promise<SignIn | undefined> {
    const key = stale.row.sealed;
    const renewal =
      this.renewals.get(key) ??
      this.awaitRenewal(target, stale).finally(() => this.renewals.delete(key));
    this.renewals.set(key, renewal);
    return renewal;
  }

  async open(row: SignInRow): Promise<SignIn> {
    return { row, grant: grantIn(row, await this.config.cipherOf(row.tenant)) };
  }

  async save(
    sql: Sql,
    { tenant, server, binding, client_id }: SignInTarget,
    grant: Grant,
  ): Promise<void> {
    const key = {
      tenant,
      server,
      person: (await this.config.cipherOf(tenant)).person(grant.userId),
    };
    const row = { ...key, id: randomUUID(), binding, sealed: await this.seal(key, grant) };
    await sql
      .repository(SignInRow)
      .upsert({ ...row, signed_in_at: this.clock.now(), renewing_until: null }, Object.keys(key));
    if (!client_id) return;
    const { issuer } = grant.authority.metadata;
    await sql
      .repository(ClientIssuerRow)
      .upsert({ tenant, binding, issuer }, ['tenant', 'binding']);
  }

  /** Leaves it alone if it has been renewed or replaced meanwhile. */
  async discard({ row: { tenant, server, person, sealed } }: SignIn): Promise<void> {
    await this.database.repository(SignInRow).delete({ tenant, server, person, sealed });
  }

  /** Of the latest user to sign in, whose registration can serve the next. */
  async latestAuthority({ tenant, server, binding }: SignInTarget): Promise<Authority | undefined> {
    const row = await this.database
      .repository(SignInRow)
      .findOne({ where: { tenant, server, binding }, order: { signed_in_at: 'DESC' } });
    return row ? (await this.open(row)).grant.authority : undefined;
  }

  async issuerOfClient({ tenant, binding }: SignInTarget): Promise<string | undefined> {
    return (await this.database.repository(ClientIssuerRow).findOneBy({ tenant, binding }))?.issuer;
  }

  private get nowMs(): number {
    return this.clock.now().getTime();
  }

  private async seal(key: Key, grant: Grant): Promise<string> {
    return (await this.config.cipherOf(key.tenant)).seal(JSON.stringify(grant), placeOf(key));
  }

  private async awaitRenewal(target: SignInTarget, stale: SignIn): Promise<SignIn | undefined> {
    const { tenant, server, person, sealed } = stale.row;
    const giveUpAtMs = performance.now() + RENEWAL_WAIT_MS;
    for (; performance.now() < giveUpAtMs; await pause(RENEWAL_POLL_MS)) {
      const claimed = await this.database.query(
        `UPDATE mcp.sign_ins SET renewing_until = now() + $5::interval
         WHERE (tenant, server, person, sealed) = ($1, $2, $3, $4)
           AND coalesce(renewing_until < now(), true) RETURNING id`,
        [tenant, server, person, sealed, RENEWAL_LEASE],
      );
      if (claimed.length > 0) return this.renew(target, stale);
      const latest = await this.find(target, stale.grant.userId);
      if (latest?.row.sealed !== sealed) return latest;
    }
    throw new Undelivered("the user's token is still being renewed");
  }

  private async renew(target: SignInTarget, stale: SignIn): Promise<SignIn | undefined> {
    const { tenant, server, person, sealed } = stale.row;
    const { authority, refreshToken, userId } = stale.grant;
    const issuer = await import('./issuer.ts');
    const rows = this.database.repository(SignInRow);
    const unchanged = { tenant, server, person, sealed };
    const tokens =
      refreshToken &&
      (await issuer
        .renew(target, authority, refreshToken, this.nowMs)
        .catch(async (error: unknown) => {
          if (issuer.isFinalRefusal(error)) return undefined;
          await rows.update(unchanged, { renewing_until: null });
          throw new Undelivered(`the user's token could not be renewed: ${issuer.causeOf(error)}`);
        }));
    if (!tokens) {
      await this.discard(stale);
      return this.find(target, userId);
    }
    const grant = { userId, authority, allowPrivate: target.allowPrivate, ...tokens };
    const renewal = { sealed: await this.seal(stale.row, grant), renewing_until: null };
    const { affected } = await rows.update(unchanged, renewal);
    if (affected) return { row: Object.assign(new SignInRow(), stale.row, renewal), grant };
    const latest = await this.find(target, userId);
    // It was revoked meanwhile, and these tokens must not outlive that.
    if (!latest) await issuer.revoke(grant, target.allowPrivate);
    return latest;
  }
}
