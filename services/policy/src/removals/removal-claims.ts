import { Fault, type FinishedRemoval, type RemovalClaim, type RemovalClaimant } from '#contracts';
import type { Database } from '#event-store';
import type { Vault } from '../secrets/vault.ts';
import { namingKeyOf } from './removals.ts';
import { RemovalPartRow } from './removals.entity.ts';

const CLAIM_SECONDS = 60;

const OLDEST_SQL = `
  WITH keeper AS (INSERT INTO policy.keepers VALUES ($1) ON CONFLICT DO NOTHING)
  SELECT tenant, revision FROM policy.removal_parts JOIN policy.removals USING (revision)
  WHERE service = $1 ORDER BY revision LIMIT 1`;
const UNFINISHED_SQL = `
  SELECT tenant FROM policy.removal_parts JOIN policy.removals USING (revision)
  WHERE service = 'mcp-manager' AND revision = $1`;
const CLAIM_SQL = `
  UPDATE policy.removal_parts SET replica = $3, free_at = now() + make_interval(secs => $4)
  WHERE service = $1 AND revision = $2 AND (replica = $3 OR free_at <= now()) RETURNING 1`;

/** Hands out each part to one replica, since a slower second could clear out the name's next tenant. */
export class RemovalClaims {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {}

  async claim({ service, replica }: RemovalClaimant): Promise<RemovalClaim> {
    const { database } = this;
    const [oldest] = await database.query<{ tenant: string; revision: number }>(OLDEST_SQL, [
      service,
    ]);
    if (!oldest) return { ask_again: false };
    const { tenant, revision } = oldest;
    const claimed = await database.query(CLAIM_SQL, [service, revision, replica, CLAIM_SECONDS]);
    if (claimed.length === 0) return { ask_again: true };
    const naming_key = await namingKeyOf(database, this.vault, tenant, revision);
    return { removal: { tenant, revision, naming_key }, ask_again: false };
  }

  /** With it, mcp-manager opens the users' tokens to revoke them. */
  async dataKeyOf(revision: number): Promise<string> {
    const [removal] = await this.database.query<{ tenant: string }>(UNFINISHED_SQL, [revision]);
    if (!removal) throw new Fault('not_found', 'That removal is over.');
    return this.vault.dataKeyOf(removal.tenant);
  }

  async finish({ service, revision }: FinishedRemoval): Promise<void> {
    await this.database.repository(RemovalPartRow).delete({ service, revision });
  }
}
