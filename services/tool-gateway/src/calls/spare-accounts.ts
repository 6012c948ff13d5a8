import { createHmac } from 'node:crypto';
import type { Snapshot } from '#config';
import { Fault } from '#contracts';
import type { Database, Migration, Sql } from '#event-store';
import type { ServiceSettings } from '#service';

/** Twice as long as a reply can be under way, so that none reaches the next holder. */
const IDLE = "interval '10 minutes'";
/** Past this part of them, a tenant gets only the two for its keys that have no limits. */
const TENANT_SHARE = 1 / 8;

/** It names no tenant, so a removed tenant's accounts rest like any other before they are lent. */
export const createSpareAccounts: Migration = {
  name: 'SpareAccounts',
  at: '2026-12-31T12:00:00Z',
  sql: `
    CREATE TABLE gateway.spare_accounts (
      number integer PRIMARY KEY,
      holder text NOT NULL UNIQUE,
      tenant_digest text NOT NULL,
      seen_at timestamptz NOT NULL DEFAULT now()
    )`,
};

const KEEP_SQL = `
  UPDATE gateway.spare_accounts SET seen_at = now() WHERE holder = $1 AND number <= $2
  RETURNING number`;
const HELD_SQL = `
  SELECT FROM gateway.spare_accounts WHERE tenant_digest = $1 AND seen_at > now() - ${IDLE}`;
const FREE_SQL = `
  SELECT number, holder FROM generate_series(1, $1) AS number
  LEFT JOIN gateway.spare_accounts USING (number)
  WHERE holder IS NULL OR seen_at <= now() - ${IDLE}
  ORDER BY seen_at NULLS FIRST, number LIMIT 1`;
const LEND_SQL = `
  WITH former AS (DELETE FROM gateway.spare_accounts WHERE holder = $2 AND number <> $1 RETURNING 1)
  INSERT INTO gateway.spare_accounts SELECT $1, $2, $3 FROM (SELECT count(*) FROM former) AS done
  ON CONFLICT (number) DO UPDATE SET holder = $2, tenant_digest = $3, seen_at = now()`;

/** Who may share an account, and so read each other's replies: a tenant's logins of one reach. */
export type Reach = 'hooks' | 'events' | { agentIds: string[]; userId?: string };

/** Keyed by the tenant, so that it tells nothing of a user, and a namesake has another. */
export const holderOf = ({ naming_key, tenant }: Snapshot, reach?: Reach): string =>
  createHmac('sha256', naming_key)
    .update(JSON.stringify(['nats account', tenant, reach]))
    .digest('hex');

/** Which of the NATS server's spare accounts is lent to whom. All gateways go by this table. */
export class SpareAccounts {
  readonly count: number;

  constructor(
    private readonly database: Database,
    settings: ServiceSettings,
  ) {
    this.count = settings.wholeNumber('TOOLPLANE_NATS_SPARE_ACCOUNTS', 0);
  }

  /** `recount` must note every account that is in use. It runs before one changes hands. */
  async lend(snapshot: Snapshot, reach: Reach, recount: () => Promise<void>): Promise<number> {
    const holder = holderOf(snapshot, reach);
    const held = await this.keep(this.database, holder);
    if (held) return held;
    const [next] = await this.database.query<{ holder: string | null }>(FREE_SQL, [this.count]);
    if (next?.holder) await recount();
    return this.database.transaction(async (tx) => {
      await tx.lock('spare accounts');
      return (await this.keep(tx, holder)) ?? this.lendAnother(tx, snapshot, reach);
    });
  }

  /** The account in which the tenant's hooks may be listening. */
  async ofHooks(snapshot: Snapshot): Promise<number | undefined> {
    if (this.count === 0) return undefined;
    const sql = 'SELECT number FROM gateway.spare_accounts WHERE holder = $1';
    const rows = await this.database.query<{ number: number }>(sql, [holderOf(snapshot, 'hooks')]);
    return rows[0]?.number;
  }

  lent(): Promise<{ number: number; holder: string }[]> {
    return this.database.query('SELECT number, holder FROM gateway.spare_accounts');
  }

  /** Skips rows that another gateway is writing, since it writes the same. */
  async noteInUse(numbers: number[]): Promise<void> {
    const sql = `
      UPDATE gateway.spare_accounts SET seen_at = now() WHERE number IN (
        SELECT number FROM gateway.spare_accounts WHERE number = ANY($1) FOR UPDATE SKIP LOCKED)`;
    await this.database.query(sql, [numbers]);
  }

  private async keep(sql: Sql, holder: string): Promise<number | undefined> {
    return (await sql.query<{ number: number }>(KEEP_SQL, [holder, this.count]))[0]?.number;
  }

  private async lendAnother(tx: Sql, snapshot: Snapshot, reach: Reach): Promise<number> {
    // Its last holder must not come back between the choice and the change.
    await tx.query('LOCK TABLE gateway.spare_accounts IN SHARE ROW EXCLUSIVE MODE');
    const digest = holderOf(snapshot);
    const share = Math.ceil(this.count * TENANT_SHARE);
    if (typeof reach !== 'string' && (await tx.query(HELD_SQL, [digest])).length >= share) {
      throw new Fault('overloaded', `${snapshot.tenant} already has ${share} spare NATS accounts.`);
    }
    const [free] = await tx.query<{ number: number }>(FREE_SQL, [this.count]);
    if (!free) throw new Fault('overloaded', `All ${this.count} spare NATS accounts are in use.`);
    await tx.query(LEND_SQL, [free.number, holderOf(snapshot, reach), digest]);
    return free.number;
  }
}
