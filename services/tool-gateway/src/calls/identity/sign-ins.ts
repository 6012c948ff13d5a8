import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { Any, LessThan } from 'typeorm';
import { type Clock, Repeater } from '#concurrency';
import { hashKey, subjectOfHolder } from '#config';
import type { ConfigCache } from '#config-cache';
import { Fault } from '#contracts';
import type { Database } from '#event-store';
import type { Principal } from '../access.ts';
import type { Claims, Issuer } from './issuer.ts';
import type { Issuers } from './issuers.ts';
import { SignInRow } from './sign-in.entity.ts';
import { WrongKey } from './wrong-keys.ts';

export const SIGN_IN_KEY = /^tps_[0-9a-f]{40}$/;

const KEY_BYTES = 20;
const HOUR_MS = 3_600_000;
const PER_PERSON_MAX = 20;
const CLAIMS_BYTES_MAX = 64 * 1024;
/** A sign-out reaches other replicas as soon as a change of configuration does. */
const CACHE = { max: 10_000, ttl: 750 };

/**
 * The people who are signed in. Each holds a key of the gateway's own, since an issuer's token
 * cannot be taken back. What that key may do follows from their claims, under today's bindings.
 */
export class SignIns {
  private readonly recent = new LRUCache<string, Principal>(CACHE);
  private readonly sweeper = new Repeater('Removing old sign-ins', HOUR_MS, async () => {
    await this.database.repository(SignInRow).delete({ expires_at: LessThan(this.clock.now()) });
  });

  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly issuers: Issuers,
    private readonly clock: Clock,
  ) {}

  start(): void {
    this.sweeper.start();
  }

  stop(): Promise<void> {
    return this.sweeper.stop();
  }

  async open(issuer: Issuer, claims: Claims): Promise<{ key: string; principal: Principal }> {
    const text = JSON.stringify({ ...claims, iss: issuer.config.issuer });
    if (Buffer.byteLength(text) > CLAIMS_BYTES_MAX) {
      throw new Fault(
        'too_large',
        `The issuer gave more than ${CLAIMS_BYTES_MAX} bytes of claims.`,
      );
    }
    const expires_at = new Date(this.clock.now().getTime() + issuer.config.session_hours * HOUR_MS);
    const principal = issuer.principalOf(claims, expires_at);
    const { id, tenant = '', userId = principal.subject ?? '' } = principal;
    const key = `tps_${randomBytes(KEY_BYTES).toString('hex')}`;
    const [hash, subject] = [hashKey(key), subjectOfHolder(id)];
    const person = tenant && (await this.config.cipherOf(tenant)).person(userId);
    const sealed = (await this.issuers.cipher()).seal(text, hash);
    const rows = this.database.repository(SignInRow);
    await rows.insert({ hash, subject, tenant, person, claims: sealed, expires_at });
    const oldest = await rows.find({
      select: { hash: true },
      where: { subject },
      order: { expires_at: 'DESC' },
      skip: PER_PERSON_MAX,
    });
    await rows.delete({ hash: Any(oldest.map((row) => row.hash).filter((each) => each !== hash)) });
    return { key, principal };
  }

  async holderOf(hash: string): Promise<Principal> {
    const known = this.recent.get(hash);
    if (known) return known;
    const found = await this.find(hash);
    if (!found) throw new WrongKey('This sign-in has ended. Sign in again.');
    const issuer = await this.issuers.named(String(found.claims.iss));
    const principal = issuer.principalOf(found.claims, found.expiresAt);
    this.recent.set(hash, principal);
    return principal;
  }

  /** Returns the issuer, if there was such a sign-in. */
  async close(key: string): Promise<string | undefined> {
    const hash = hashKey(key);
    const found = await this.find(hash);
    await this.database.repository(SignInRow).delete({ hash });
    this.recent.delete(hash);
    return found?.claims.iss;
  }

  async erase({ tenant, person }: { tenant: string; person: string }): Promise<number> {
    const { affected } = await this.database.repository(SignInRow).delete({ tenant, person });
    this.recent.clear();
    return affected ?? 0;
  }

  private async find(hash: string): Promise<{ claims: Claims; expiresAt: Date } | undefined> {
    const row = await this.database.repository(SignInRow).findOneBy({ hash });
    if (!row) return undefined;
    const claims = JSON.parse((await this.issuers.cipher()).open(row.claims, hash)) as Claims;
    return { claims, expiresAt: row.expires_at };
  }
}
