import type { Visits } from '#checkpoints';
import { pause, Repeater } from '#concurrency';
import { quotasFor, undoFor } from '#config';
import type { ConfigCache } from '#config-cache';
import type { ServiceSettings } from '#service';
import { checkpointedFolders, Workspace } from '#workspace';

const ROUND_MS = 10 * 60_000;
const UNCONFIRMED_PAUSE_MS = 250;

/** Deletes the checkpoints that have expired, or that take room which files need. */
export class CheckpointPruner extends Repeater {
  constructor(
    private readonly visits: Visits,
    private readonly config: ConfigCache,
    private readonly settings: ServiceSettings,
  ) {
    super('Pruning checkpoints', ROUND_MS, () => this.prune());
  }

  /** One workspace's failure does not hold up the others. */
  async prune(): Promise<boolean> {
    if (!this.config.isConfirmed) return pause(UNCONFIRMED_PAUSE_MS).then(() => true);
    const { workspaceRoot } = this.settings;
    let failure: unknown;
    for (const tenant of await this.config.tenants()) {
      const snapshot = await this.config.snapshot(tenant);
      for await (const folder of checkpointedFolders(workspaceRoot, snapshot.naming_key, tenant)) {
        if (this.stopped) return false;
        const workspace = new Workspace(
          workspaceRoot,
          { folder, team_folder: '' },
          quotasFor(snapshot),
        );
        await this.visits
          .pruneIfDue({ workspace, config: undoFor(snapshot) })
          .catch((error: unknown) => (failure ??= error));
      }
    }
    if (failure) throw failure;
    return false;
  }
}
