import { randomBytes } from 'node:crypto';
import { Repeater } from '#concurrency';
import type { Database } from '#event-store';
import type { ServiceSettings } from '#service';

const LEASE_MS = 8_000;
const RENEWALS_PER_LEASE = 5;

/** This process's claim on the calls that it runs, kept on the database's clock. */
export class OwnerLease {
  readonly owner = randomBytes(8).toString('hex');
  private readonly leaseMs: number;
  private readonly renewer: Repeater;
  private renewedAtMs = 0;
  private unbrokenSinceMs = Infinity;

  constructor(
    private readonly database: Database,
    settings: ServiceSettings,
  ) {
    this.leaseMs = settings.wholeNumber('TOOLPLANE_OWNER_LEASE_MS', LEASE_MS);
    this.renewer = new Repeater('Renewing the lease', this.leaseMs / RENEWALS_PER_LEASE, () =>
      this.renew(),
    );
  }

  /**
   * After an outage of the database every lease looks lapsed. Others are judged dead only once this
   * process has been able to renew for a whole lease, and so they could have too.
   */
  get canJudgeOthers(): boolean {
    const nowMs = performance.now();
    return (
      nowMs - this.renewedAtMs < this.leaseMs / 2 && nowMs - this.unbrokenSinceMs > this.leaseMs
    );
  }

  async start(): Promise<void> {
    await this.renew();
    this.renewer.start();
  }

  async stop(): Promise<void> {
    await this.renewer.stop();
    const release = 'DELETE FROM gateway.owners WHERE id = $1 OR expires_at < now()';
    // A lease that cannot be given back lapses by itself.
    await this.database.query(release, [this.owner]).catch(() => undefined);
  }

  private async renew(): Promise<void> {
    await this.database.query(
      `INSERT INTO gateway.owners VALUES ($1, now() + $2 * interval '1 ms')
       ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at`,
      [this.owner, this.leaseMs],
    );
    const nowMs = performance.now();
    const broken = nowMs - this.renewedAtMs > this.leaseMs / 2;
    this.unbrokenSinceMs = broken ? nowMs : Math.min(this.unbrokenSinceMs, nowMs);
    this.renewedAtMs = nowMs;
  }
}
