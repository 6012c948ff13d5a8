import { Any } from 'typeorm';
import type { Bus } from '#bus';
import { type Removal, Removals } from '#contracts';
import { Cipher, type Database } from '#event-store';
import type { RemovalHook } from '#service';
import { log } from '#telemetry';
import { grantIn } from './sign-in-store.ts';
import { SignInRow } from './sign-in.entity.ts';

const BATCH_SIZE = 50;
/** Issuers that do not answer must not keep the tenant's name, and later removals, waiting. */
const PATIENCE_MS = 120_000;

/** Revokes a removed tenant's tokens at their issuers, before its rows are deleted. */
export class TenantSignOut implements RemovalHook {
  constructor(
    private readonly database: Database,
    private readonly bus: Bus,
  ) {}

  async *prepare(removal: Removal): AsyncGenerator<void> {
    const { tenant } = removal;
    const signIns = this.database.repository(SignInRow);
    for (const endsAtMs = performance.now() + PATIENCE_MS; performance.now() < endsAtMs;) {
      const rows = await signIns.find({ where: { tenant }, take: BATCH_SIZE });
      if (rows.length === 0) return;
      const { data_key } = await this.bus.request(Removals.getRemovedKey, removal);
      const cipher = new Cipher([data_key]);
      const { revoke } = await import('./issuer.ts');
      const answers = await Promise.allSettled(
        rows.map(async (row) => {
          const grant = grantIn(row, cipher);
          return revoke(grant, grant.allowPrivate);
        }),
      );
      await signIns.delete({ tenant, id: Any(rows.map(({ id }) => id)) });
      const revoked = answers.filter((it) => it.status === 'fulfilled' && it.value).length;
      log.info(
        { tenant, count: rows.length, revoked_at_issuer: revoked },
        "A removed tenant's sign-ins were ended",
      );
      yield;
    }
    log.warn({ tenant }, "A removed tenant's remaining tokens are deleted without being revoked");
  }
}
