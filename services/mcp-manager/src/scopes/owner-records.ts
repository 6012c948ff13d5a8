import { pause, Repeater } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import {
  Fault,
  type McpErasureReply,
  type McpErasureRequest,
  type McpOwnTools,
  type McpOwnToolsRequest,
} from '#contracts';
import { userFolder } from '#workspace';
import { fitting } from '../catalogue/own-tools.ts';
import type { SignInRecords } from '../sign-in/sign-in-records.ts';
import type { Holders } from './holders.ts';
import type { OwnedConnections } from './owned-connections.ts';
import { listingOwnersOf, ownersOf } from './owner.ts';
import type { Visits } from './visits.ts';

const PRUNE_INTERVAL_MS = 600_000;
const ERASURE_WAIT_MS = 30_000;
const ERASURE_POLL_MS = 100;

/** What is on record of owners: it is read, pruned when old, and erased with their user. */
export class OwnerRecords extends Repeater {
  constructor(
    private readonly config: ConfigCache,
    private readonly holders: Holders,
    private readonly visits: Visits,
    private readonly owned: OwnedConnections,
    private readonly signIns: SignInRecords,
  ) {
    super('Pruning MCP owners', PRUNE_INTERVAL_MS, async () => {
      await this.holders.prune();
      return this.visits.prune();
    });
  }

  async ownTools(request: McpOwnToolsRequest): Promise<McpOwnTools> {
    const snapshot = await this.config.snapshot(request.tenant);
    const owners = Object.entries(snapshot.config.mcp_servers).flatMap(([name, { scope }]) => [
      ownersOf(snapshot, name, request)[scope === 'session' ? scope : 'user'],
      listingOwnersOf(snapshot, name, request.user_id).user,
    ]);
    const found = await this.holders.readTools(request.tenant, owners);
    const byName = new Map(found?.map((item) => [item.tool.name, item]));
    return { items: fitting([...byName.values()]), tenant_has_any: found !== undefined };
  }

  /** Returns once every replica has ended them. Their folders go with the user's files. */
  async eraseUser({ tenant, user_id }: McpErasureRequest): Promise<McpErasureReply> {
    const { naming_key } = await this.config.snapshot(tenant);
    const folder = `${userFolder(naming_key, tenant, user_id)}/`;
    const sign_ins = await this.signIns.eraseUser(tenant, user_id);
    const connections = await this.holders.markErased(tenant, folder);
    this.owned.wake();
    const giveUpAtMs = performance.now() + ERASURE_WAIT_MS;
    while (!(await this.holders.isErased(tenant, folder))) {
      if (performance.now() > giveUpAtMs) {
        throw new Fault('unavailable', "A replica has not ended the user's MCP connections.");
      }
      await pause(ERASURE_POLL_MS);
    }
    await this.visits.erase(tenant, folder);
    return { connections, sign_ins };
  }
}
