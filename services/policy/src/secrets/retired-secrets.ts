import { randomUUID } from 'node:crypto';
import { planeTime } from '#concurrency';
import { secretsOf, type UserCredential } from '#config';
import type { JsonObject } from '#contracts';
import type { Sql } from '#event-store';
import { credentialScopeOf } from './credential-place.ts';
import { scrubValuesOf, scrubValuesOfCredential } from './secret-values.ts';
import type { Vault } from './vault.ts';

const KEPT_MS = 90 * 24 * 60 * 60 * 1_000;
/** For each shelf. Three of them travel in one message, beside the secrets in force. */
const SHELF_BYTES_MAX = 64 * 1024;

const shelfOf = (scope: string): string => `${scope}:retired`;

/** Users' credentials lie apart, so that their turnover pushes out nothing of the tenant's. */
const shelvesOf = (scope: string): string[] => [scope, credentialScopeOf(scope)].map(shelfOf);

/** Paths begin with the time of retirement, so those before this one have lapsed. */
const cutoff = (): string => new Date(planeTime.nowMs() - KEPT_MS).toISOString();

/**
 * Secrets that were replaced or removed. Files and logs still hold them, and they often still
 * work, so they stay scrubbed.
 */
export class RetiredSecrets {
  constructor(private readonly vault: Vault) {}

  async valuesOf(sql: Sql, scopes: string[]): Promise<string[]> {
    const values: string[] = [];
    for (const shelf of scopes.flatMap(shelvesOf)) {
      values.push(...(await this.vault.read(sql, shelf, { after: cutoff() })).values());
    }
    return values;
  }

  /** Retires what a scope's document has lost. A value saved with kind `value` is no secret. */
  async follow(sql: Sql, scope: string, before: JsonObject, after: JsonObject): Promise<void> {
    const kept = new Set(scrubValuesOf(after));
    const lost = scrubValuesOf(before).filter((value) => !kept.has(value));
    await this.add(sql, scope, new Map(lost.map((value) => [value, ''])));
    const shown = secretsOf(after).flatMap(({ value, visible }) => (visible ? [value] : []));
    for (const shelf of shelvesOf(scope)) await this.drop(sql, shelf, new Set(shown));
  }

  /** Removes the users' credentials under a path, and returns how many there were. */
  async retireCredentials(sql: Sql, tenant: string, prefix: string): Promise<number> {
    const scope = credentialScopeOf(tenant);
    const owners = new Map<string, string>();
    for (const [path, text] of await this.vault.read(sql, scope, { prefix })) {
      const { credential }: { credential: UserCredential } = JSON.parse(text);
      const [, , person = ''] = path.split('/');
      for (const value of scrubValuesOfCredential(credential)) owners.set(value, person);
    }
    await this.add(sql, scope, owners);
    return this.vault.removeUnder(sql, scope, prefix);
  }

  async removeTenant(sql: Sql, tenant: string): Promise<void> {
    for (const shelf of shelvesOf(tenant)) await this.vault.removeUnder(sql, shelf, '');
  }

  async erase(sql: Sql, tenant: string, person: string): Promise<void> {
    await this.vault.removeOfPerson(sql, shelfOf(credentialScopeOf(tenant)), person);
  }

  /** Takes each value with the person whose it was, if any. */
  private async add(sql: Sql, scope: string, owners: Map<string, string>): Promise<void> {
    const shelf = shelfOf(scope);
    const now = new Date(planeTime.nowMs()).toISOString();
    // The person comes third, as in a credential's path, which is how erasure finds it.
    const entries = [...owners].map(([value, person]): [string, string] => [
      `${now}/${randomUUID()}/${person}`,
      value,
    ]);
    await this.drop(sql, shelf, new Set(owners.keys()));
    await this.vault.write(sql, shelf, new Map(entries));
    await this.trim(sql, shelf);
  }

  private async drop(sql: Sql, shelf: string, values: Set<string>): Promise<void> {
    if (values.size === 0) return;
    const held = [...(await this.vault.read(sql, shelf))];
    const paths = held.filter(([, value]) => values.has(value)).map(([path]) => path);
    await this.vault.remove(sql, shelf, paths);
  }

  private async trim(sql: Sql, shelf: string): Promise<void> {
    const surplus: string[] = [];
    let room = SHELF_BYTES_MAX;
    for (const [path, value] of [...(await this.vault.read(sql, shelf))].toReversed()) {
      const bytes = Buffer.byteLength(JSON.stringify(value));
      if (path < cutoff() || bytes > room) surplus.push(path);
      else room -= bytes;
    }
    await this.vault.remove(sql, shelf, surplus);
  }
}
