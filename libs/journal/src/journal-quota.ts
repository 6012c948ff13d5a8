import { planeTime, Repeater } from '#concurrency';
import { quotasFor, type Snapshot } from '#config';
import type { ConfigCache } from '#config-cache';
import { Fault } from '#contracts';
import type { Database } from '#event-store';
import type { ServiceSettings } from '#service';
import { shareOf, spaceAt } from '#workspace';

const MIB = 1024 ** 2;
const DAY_MS = 24 * 3_600_000;
const SHARE_INTERVAL_MS = 1_000;
/** Of a disk that is too small for the quota. Postgres writes each byte twice, and others need room. */
const DISK_SHARE = 1 / 3;

/** Of the database's disk. The rest is for its log of changes. */
const DATA_SHARE = 4 / 5;

const SIZE_SQL = 'SELECT pg_database_size(current_database()) AS bytes';
const ADD_SQL = `
  INSERT INTO gateway.journal_days AS known
  SELECT tenant, $1, bytes FROM unnest($2::text[], $3::bigint[]) AS added(tenant, bytes) ORDER BY 1
  ON CONFLICT (tenant) DO UPDATE
  SET bytes = excluded.bytes + CASE WHEN known.day = excluded.day THEN known.bytes ELSE 0 END,
    day = excluded.day
  WHERE known.day <= excluded.day
  RETURNING tenant, bytes`;

interface Total {
  tenant: string;
  bytes: number;
}

const today = (): number => Math.floor(planeTime.nowMs() / DAY_MS);

/**
 * Counts what each tenant adds to the journal in a day. Calls count and ask in memory, and the
 * gateways add up their counts in the background, so that a call waits for nothing.
 */
export class JournalQuota {
  private readonly repeater = new Repeater('Counting the journal', SHARE_INTERVAL_MS, () =>
    this.round(),
  );
  private day = today();
  private readonly totals = new Map<string, number>();
  /** The part of the totals that the other gateways have not been told. */
  private untold = new Map<string, number>();
  private readonly diskMb: number;
  private diskRoomBytes = Infinity;
  /** The totals when the disk was looked at. */
  private totalsAtLook = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
  ) {
    this.diskMb = settings.wholeNumber('TOOLPLANE_DATABASE_DISK_MB', 0);
  }

  async start(): Promise<void> {
    const sql = 'SELECT tenant, bytes FROM gateway.journal_days WHERE day = $1';
    this.learn(await this.database.query<Total>(sql, [this.day]));
    this.repeater.start();
  }

  async stop(): Promise<void> {
    await this.repeater.stop();
    // At worst the last second goes uncounted.
    await this.tell().catch(() => undefined);
  }

  add(tenant: string, bytes: number): void {
    this.totals.set(tenant, (this.totals.get(tenant) ?? 0) + bytes);
    this.untold.set(tenant, (this.untold.get(tenant) ?? 0) + bytes);
  }

  isSpent(snapshot: Snapshot): boolean {
    const bytes = this.totals.get(snapshot.tenant) ?? 0;
    return bytes >= Math.min(quotaMbOf(snapshot) * MIB, this.diskShareOf(snapshot));
  }

  refusal(snapshot: Snapshot): Fault {
    const effect = 'Nothing ran. Reading and deleting still work, such as with exec ls, du or rm.';
    const quotaMb = quotaMbOf(snapshot);
    if (this.diskShareOf(snapshot) < quotaMb * MIB) {
      const cause =
        this.diskRoomBytes <= 0
          ? "The database's disk is full. Tell an administrator."
          : "This tenant's calls have used up their share of the database's disk for today.";
      return new Fault('quota_exceeded', `${cause} ${effect}`);
    }
    const cause = `This tenant's calls have added ${quotaMb} MB to the journal today (quotas.journal_mb_per_day).`;
    const waitMs = DAY_MS - Math.floor(planeTime.nowMs() % DAY_MS);
    return new Fault(
      'quota_exceeded',
      `${cause} ${effect} It is counted anew at 00:00 UTC.`,
      waitMs,
    );
  }

  private diskShareOf({ tenant }: Snapshot): number {
    return shareOf(DISK_SHARE, this.diskRoomBytes, this.totalsAtLook.get(tenant) ?? 0);
  }

  private async round(): Promise<void> {
    if (this.day !== today()) {
      this.day = today();
      this.totals.clear();
      this.untold.clear();
    }
    this.diskRoomBytes = await this.lookAtDisk();
    if (this.diskRoomBytes < Infinity) this.totalsAtLook = new Map(this.totals);
    await this.tell();
  }

  /** SQL cannot see free space, so whoever runs the database says where or how large its disk is. */
  private async lookAtDisk(): Promise<number> {
    const folder = this.settings.env.TOOLPLANE_DATABASE_FOLDER;
    if (folder) {
      const { freeBytes, floorBytes } = await spaceAt(folder);
      return freeBytes - floorBytes;
    }
    if (this.diskMb === 0) return Infinity;
    const [size] = await this.database.query<{ bytes: number }>(SIZE_SQL);
    return this.diskMb * MIB * DATA_SHARE - (size?.bytes ?? 0);
  }

  private async tell(): Promise<void> {
    if (this.untold.size > 0 && this.config.isConfirmed) await this.forgetRemoved();
    const told = this.untold;
    if (told.size === 0) return;
    this.untold = new Map();
    try {
      const values = [this.day, [...told.keys()], [...told.values()]];
      this.learn(await this.database.query<Total>(ADD_SQL, values));
    } catch (error) {
      for (const [tenant, bytes] of told) {
        this.untold.set(tenant, (this.untold.get(tenant) ?? 0) + bytes);
      }
      throw error;
    }
  }

  /** A removed tenant's rows are deleted once, and must not come back. */
  private async forgetRemoved(): Promise<void> {
    const tenants = new Set(await this.config.tenants());
    for (const tenant of this.totals.keys()) {
      if (tenants.has(tenant)) continue;
      this.totals.delete(tenant);
      this.untold.delete(tenant);
    }
  }

  private learn(totals: Total[]): void {
    for (const { tenant, bytes } of totals) {
      this.totals.set(tenant, bytes + (this.untold.get(tenant) ?? 0));
    }
  }
}

const quotaMbOf = (snapshot: Snapshot): number => quotasFor(snapshot).journal_mb_per_day;
