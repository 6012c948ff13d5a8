import type { Bus } from '#bus';
import { type Clock, pause, Repeater } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { Board } from '#contracts';
import type { Database } from '#event-store';
import type { ServiceSettings } from '#service';
import { type CopyStore, copyStoresOf } from '#workspace';

const ROUND_MS = 10 * 60_000;
const UNCONFIRMED_PAUSE_MS = 250;
/** A copy is made before the record that names it is committed. */
const UNNAMED_MS_MAX = 3_600_000;
const IDS_PER_QUERY_MAX = 1_000;

/** Deletes the kept copies of files that no run, delivery or task names. */
export class CopyPruner {
  private readonly repeater = new Repeater('Pruning kept copies', ROUND_MS, () => this.prune());
  private stopped = false;

  constructor(
    private readonly database: Database,
    private readonly bus: Bus,
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
    private readonly clock: Clock,
  ) {}

  start(): void {
    this.repeater.start();
  }

  stop(): Promise<void> {
    this.stopped = true;
    return this.repeater.stop();
  }

  /** One folder's failure does not hold up the others. */
  async prune(): Promise<boolean> {
    if (!this.config.isConfirmed) return pause(UNCONFIRMED_PAUSE_MS).then(() => true);
    const failures: unknown[] = [];
    for (const tenant of await this.config.tenants()) {
      const { naming_key } = await this.config.snapshot(tenant);
      for await (const store of copyStoresOf(this.settings.workspaceRoot, naming_key, tenant)) {
        if (this.stopped) return false;
        await this.pruneStore(tenant, store).catch((error: unknown) => failures.push(error));
      }
    }
    if (failures.length > 0) throw failures[0];
    return false;
  }

  private async pruneStore(tenant: string, store: CopyStore): Promise<void> {
    const beforeMs = this.clock.now().getTime() - UNNAMED_MS_MAX;
    for (let at = 0; at < store.ids.length; at += IDS_PER_QUERY_MAX) {
      const ids = store.ids.slice(at, at + IDS_PER_QUERY_MAX);
      const named = new Set(
        store.isAttachments
          ? (await this.bus.request(Board.findCopies, { tenant, ids })).ids
          : await this.namedAmong(tenant, ids),
      );
      for (const id of ids) if (!named.has(id)) await store.remove(id, beforeMs);
    }
  }

  private async namedAmong(tenant: string, ids: string[]): Promise<string[]> {
    const rows = await this.database.query<{ id: string }>(
      `SELECT unnest(copies) AS id FROM supervisor.runs WHERE tenant = $1 AND copies && $2
       UNION
       SELECT unnest(copies) FROM supervisor.deliveries WHERE tenant = $1 AND copies && $2`,
      [tenant, ids],
    );
    return rows.map(({ id }) => id);
  }
}
