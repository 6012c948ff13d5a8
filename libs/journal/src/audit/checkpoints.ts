import type { Cipher, Database, Sql } from '#event-store';
import { readCheckpoint, readHead, readLink, sealsBetweenSql } from './chain-store.ts';
import { signCheckpoint } from './seal.ts';
import type { Sealer } from './sealer.ts';

const PRUNE_SIZE = 5_000;

/** Tells each chain, under its key, that retention is about to drop old calls. */
export class Checkpoints {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
  ) {}

  async advance(beforeMs: number): Promise<void> {
    const tenants = await this.database.query<{ tenant: string }>(
      `SELECT DISTINCT tenant FROM gateway.audit_seals WHERE ${sealsBetweenSql('0', '$1::bigint')}`,
      [beforeMs - 1],
    );
    for (const { tenant } of tenants) {
      const cipher = await this.sealer.cipherOf(tenant);
      if (!cipher) continue;
      const sequence = await this.write(tenant, cipher, beforeMs);
      while (await this.dropSeals(tenant, sequence));
    }
  }

  /** Returns the last seal that is no longer needed. */
  private write(tenant: string, cipher: Cipher, beforeMs: number): Promise<number> {
    return this.database.transaction(async (tx) => {
      await tx.lock(`audit checkpoint ${tenant}`);
      const known = await readCheckpoint(tx, tenant, cipher);
      // A forged checkpoint stays, for verification to find.
      if (!known) return 0;
      if (known.pruned_before_ms >= beforeMs) return known.sequence;
      // The head always stays, since the next seal follows on from it.
      const needed = (await this.firstSince(tenant, beforeMs, tx)) ?? (await readHead(tx, tenant));
      const { sequence, mac } = (await readLink(tx, tenant, needed.sequence - 1)) ?? known;
      const signature = signCheckpoint(cipher, { sequence, mac, pruned_before_ms: beforeMs });
      await tx.query(
        `INSERT INTO gateway.audit_checkpoints VALUES ($1, $2, $3, $4, $5) ON CONFLICT (tenant)
         DO UPDATE SET sequence = $2, mac = $3, pruned_before_ms = $4, signature = $5`,
        [tenant, sequence, mac, beforeMs, signature],
      );
      return sequence;
    });
  }

  private async firstSince(
    tenant: string,
    timeMs: number,
    sql: Sql,
  ): Promise<{ sequence: number } | undefined> {
    const [first] = await sql.query<{ sequence: number }>(
      `SELECT sequence FROM gateway.audit_seals
       WHERE tenant = $1 AND last_ms >= $2 ORDER BY sequence LIMIT 1`,
      [tenant, timeMs],
    );
    return first;
  }

  /** Returns whether there may be more. */
  private async dropSeals(tenant: string, sequenceMax: number): Promise<boolean> {
    const dropped = await this.database.query(
      `DELETE FROM gateway.audit_seals WHERE tenant = $1 AND sequence = ANY(ARRAY(
         SELECT sequence FROM gateway.audit_seals
         WHERE tenant = $1 AND sequence <= $2 ORDER BY 1 LIMIT $3)) RETURNING 1`,
      [tenant, sequenceMax, PRUNE_SIZE],
    );
    return dropped.length === PRUNE_SIZE;
  }
}
