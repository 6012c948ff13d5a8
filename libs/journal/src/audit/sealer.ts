import { LRUCache } from 'lru-cache';
import type { ConfigCache } from '#config-cache';
import { groupBy, isFault } from '#contracts';
import { type Cipher, type EventRow, textArray, type Transaction } from '#event-store';
import { readHeads } from './chain-store.ts';
import { GENESIS, type Link, type Seal, sealOf } from './seal.ts';

const TENANTS_REMEMBERED_MAX = 10_000;

/** A remembered head may have been passed by another replica, pruned, or removed with its tenant. */
const INSERT_SQL = `
  INSERT INTO gateway.audit_seals
  SELECT tenant, sequence::bigint, first_ms::bigint, last_ms::bigint, entries, mac
  FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[])
    AS seal(tenant, sequence, first_ms, last_ms, entries, mac, after)
  WHERE after = coalesce((SELECT mac FROM gateway.audit_seals AS head
    WHERE head.tenant = seal.tenant ORDER BY sequence DESC LIMIT 1), '')
  RETURNING tenant`;
const COLUMNS = ['tenant', 'sequence', 'first_ms', 'last_ms', 'entries', 'mac', 'after'] as const;

/** Adds a seal to each tenant's chain in each round of sealing, at which replicas take turns. */
export class Sealer {
  private readonly heads = new LRUCache<string, Link>({ max: TENANTS_REMEMBERED_MAX });
  /** A tenant's key never changes. Keeping it lets sealing outlast the tenant, or the policy service. */
  private readonly ciphers = new LRUCache<string, Cipher>({ max: TENANTS_REMEMBERED_MAX });

  constructor(private readonly config: ConfigCache) {}

  async seal(tx: Transaction, rows: EventRow[]): Promise<void> {
    const waiting = groupBy(rows, ({ tenant }) => tenant);
    await this.append(tx, waiting);
    // Those that are left had a head that was out of date.
    await this.append(tx, waiting);
    if (waiting.size > 0) throw new Error("An audit chain moved during this replica's turn.");
  }

  /** Undefined for a tenant that has been removed. */
  async cipherOf(tenant: string): Promise<Cipher | undefined> {
    try {
      const cipher = this.ciphers.get(tenant) ?? (await this.config.cipherOf(tenant));
      this.ciphers.set(tenant, cipher);
      return cipher;
    } catch (error) {
      if (isFault(error, 'not_found')) return undefined;
      throw error;
    }
  }

  /** Takes the tenants that it is done with out of `waiting`. */
  private async append(tx: Transaction, waiting: Map<string, EventRow[]>): Promise<void> {
    const seals: (Seal & { tenant: string; after: string })[] = [];
    const unknown = [...waiting.keys()].filter((tenant) => !this.heads.has(tenant));
    const read = await readHeads(tx, unknown);
    for (const [tenant, rows] of waiting) {
      const cipher = this.ciphers.get(tenant) ?? (await this.cipherOf(tenant));
      if (!cipher) {
        waiting.delete(tenant);
        continue;
      }
      const head = this.heads.get(tenant) ?? read.get(tenant) ?? GENESIS;
      // Should the commit's acknowledgement be lost, only the database knows the head.
      this.heads.delete(tenant);
      seals.push({ tenant, after: head.mac, ...sealOf(cipher, head, rows) });
    }
    if (seals.length === 0) return;

    const columns = COLUMNS.map((name) => textArray(seals.map((seal) => String(seal[name]))));
    const inserted = await tx.query<{ tenant: string }>(INSERT_SQL, columns, 'seal_calls');
    for (const { tenant } of inserted) waiting.delete(tenant);
    for (const { tenant, sequence, mac } of seals) {
      if (!waiting.has(tenant)) tx.afterCommit(() => this.heads.set(tenant, { sequence, mac }));
    }
  }
}
