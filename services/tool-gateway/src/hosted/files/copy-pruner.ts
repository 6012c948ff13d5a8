import type { Bus } from '#bus';
import { type Clock, pause, Repeater } from '#concurrency';
import { quotasFor } from '#config';
import type { ConfigCache } from '#config-cache';
import { Board, type NamedCopy, Supervisor } from '#contracts';
import type { ServiceSettings } from '#service';
import { type CopyStore, copyStoresOf } from '#workspace';

const ROUND_MS = 10 * 60_000;
const UNCONFIRMED_PAUSE_MS = 250;
/** A copy is made before the record that names it is committed, and may be fetched after it ends. */
const YOUNG_MS = 3_600_000;
/** Of a workspace's quota. No agent can delete a copy, so old ones must not fill its tenant's. */
const SPARE_SHARE = 1 / 4;
const MIB = 1024 ** 2;
const IDS_PER_QUERY_MAX = 1_000;

/** Deletes the kept copies that no record names, and the oldest of ended ones when they pile up. */
export class CopyPruner extends Repeater {
  constructor(
    private readonly bus: Bus,
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
    private readonly clock: Clock,
  ) {
    super('Pruning kept copies', ROUND_MS, () => this.prune());
  }

  /** One folder's failure does not hold up the others. */
  async prune(): Promise<boolean> {
    if (!this.config.isConfirmed) return pause(UNCONFIRMED_PAUSE_MS).then(() => true);
    const failures: unknown[] = [];
    for (const tenant of await this.config.tenants()) {
      const snapshot = await this.config.snapshot(tenant);
      const { naming_key } = snapshot;
      const { disk_mb, workspace_disk_mb } = quotasFor(snapshot);
      const bytesMax = Math.min(disk_mb, workspace_disk_mb) * MIB * SPARE_SHARE;
      for await (const store of copyStoresOf(this.settings.workspaceRoot, naming_key, tenant)) {
        if (this.stopped) return false;
        await this.pruneStore(tenant, store, bytesMax).catch((error: unknown) =>
          failures.push(error),
        );
      }
    }
    if (failures.length > 0) throw failures[0];
    return false;
  }

  private async pruneStore(tenant: string, store: CopyStore, bytesMax: number): Promise<void> {
    const beforeMs = this.clock.now().getTime() - YOUNG_MS;
    const spare: NamedCopy[] = [];
    for (let at = 0; at < store.ids.length; at += IDS_PER_QUERY_MAX) {
      const ids = store.ids.slice(at, at + IDS_PER_QUERY_MAX);
      const named = await (store.isAttachments
        ? this.attached(tenant, ids)
        : this.sent(tenant, ids));
      const kept = new Set(named.map(({ id }) => id));
      for (const id of ids) if (!kept.has(id)) await store.remove(id, beforeMs);
      spare.push(...named.filter(({ is_open }) => !is_open));
    }
    let excess = spare.length > 0 ? (await store.bytesOf()) - bytesMax : 0;
    for (const { id, at_ms } of spare.sort((one, other) => one.at_ms - other.at_ms)) {
      if (excess <= 0 || at_ms >= beforeMs) break;
      excess -= await store.bytesOf(id);
      await store.remove(id, beforeMs);
    }
  }

  private async attached(tenant: string, ids: string[]): Promise<NamedCopy[]> {
    const found = await this.bus.request(Board.findCopies, { tenant, ids });
    return found.ids.map((id) => ({ id, is_open: true, at_ms: 0 }));
  }

  private async sent(tenant: string, ids: string[]): Promise<NamedCopy[]> {
    return (await this.bus.request(Supervisor.findCopies, { tenant, ids })).items;
  }
}
