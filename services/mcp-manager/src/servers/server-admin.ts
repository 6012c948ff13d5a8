import { within } from '#concurrency';
import type { McpServerConfig, Snapshot } from '#config';
import type { ConfigCache } from '#config-cache';
import {
  decode,
  Fault,
  type McpAccepted,
  type McpAcceptRequest,
  type McpChangePage,
  type McpChangesRequest,
  type McpRefreshRequest,
  type McpServerHealth,
  mcpServerHealthShape,
  type McpServerList,
  type McpTool,
} from '#contracts';
import type { CatalogueStore } from '../catalogue/catalogue-store.ts';
import type { Lease } from '../scopes/owned-connections.ts';
import { listingOwnersOf } from '../scopes/owner.ts';
import { BridgedServer } from './bridged-server.ts';
import type { ServerPool } from './server-pool.ts';

const HELD_SHOWN_MAX = 20;
/** A tenant's servers share these. */
const SKIPPED_SHOWN = { all: 1_000, eachMin: 5 };
const PAGE_BYTES_MAX = 512 * 1024;
/** Under the time that the gateway waits for a reply. */
const REFRESH_WAIT_MS = 8_000;

/** What an administrator can see and do. */
export class ServerAdmin {
  constructor(
    private readonly config: ConfigCache,
    private readonly pool: ServerPool,
    private readonly store: CatalogueStore,
  ) {}

  async list(tenant: string): Promise<McpServerList> {
    const snapshot = await this.latest(tenant);
    const items: McpServerHealth[] = [];
    let room = SKIPPED_SHOWN.all;
    for (const [name, config] of Object.entries(snapshot.config.mcp_servers)) {
      const health = await this.healthOf(snapshot, name, config);
      const skipped = health.skipped.slice(0, Math.max(room, SKIPPED_SHOWN.eachMin));
      room -= skipped.length;
      items.push({ ...health, skipped });
    }
    return { items: items.sort((one, other) => (one.name < other.name ? -1 : 1)), warnings: [] };
  }

  async refresh({ tenant, server: name, user_id }: McpRefreshRequest): Promise<McpServerHealth> {
    const snapshot = await this.latest(tenant);
    const server = await this.pool.serverOf(snapshot, name);
    const lease = user_id ? await this.leaseFor(snapshot, server, user_id) : undefined;
    const connection = lease?.connection ?? server.shared;
    const { link } = connection;
    // Listing may find that the session is gone, and a new one lists by itself.
    // The lists of users who have no credentials must not use up the tenant's attempts.
    const isWanted = !user_id || lease !== undefined || link.current !== undefined;
    const reaching = link.refresh().then(() => (isWanted ? link.connect() : undefined));
    await within(REFRESH_WAIT_MS, reaching).finally(() => lease?.release());
    if (user_id && !link.current) {
      throw new Fault('unavailable', `This user cannot connect: ${server.reasonOf(connection)}.`);
    }
    return this.healthOf(snapshot, name, server.settings.config);
  }

  async changes({ tenant, server, page_token }: McpChangesRequest): Promise<McpChangePage> {
    if (!Object.hasOwn((await this.latest(tenant)).config.mcp_servers, server)) {
      throw new Fault('not_found', `There is no MCP server "${server}".`);
    }
    const held = [...(await this.store.read(tenant, server)).values()]
      .filter(({ status, name }) => status === 'held' && name > page_token)
      .sort((one, other) => (one.name < other.name ? -1 : 1));
    const items: McpTool[] = [];
    let bytes = 0;
    for (const tool of held) {
      bytes += Buffer.byteLength(JSON.stringify(tool));
      if (bytes > PAGE_BYTES_MAX) return { items, next_page_token: items.at(-1)?.name ?? '' };
      items.push(tool);
    }
    return { items, next_page_token: '' };
  }

  async accept(request: McpAcceptRequest): Promise<McpAccepted> {
    return { tools: await this.store.accept(request) };
  }

  private async leaseFor(
    snapshot: Snapshot,
    server: BridgedServer,
    userId: string,
  ): Promise<Lease | undefined> {
    const owners = listingOwnersOf(snapshot, server.name, userId);
    return server.leaseToList({ userId, owners, signal: AbortSignal.timeout(REFRESH_WAIT_MS) });
  }

  private async latest(tenant: string): Promise<Snapshot> {
    await this.config.confirm();
    return this.config.snapshot(tenant);
  }

  private async healthOf(
    snapshot: Snapshot,
    name: string,
    config: McpServerConfig,
  ): Promise<McpServerHealth> {
    const entry = (await this.pool.entriesOf(snapshot)).get(name);
    const unconnected = {
      state: entry ? 'down' : 'disabled',
      reason: entry && 'problem' in entry ? entry.problem : '',
    };
    const health = entry instanceof BridgedServer ? entry.health : unconnected;
    const skipped = entry instanceof BridgedServer ? entry.skipped : [];
    const tools = [...(await this.store.read(snapshot.tenant, name)).values()];
    const held = tools.filter(({ status }) => status === 'held').map(({ tool }) => tool);
    return decode(mcpServerHealthShape, {
      ...health,
      name,
      transport: config.transport,
      tool_count: tools.filter(({ status }) => status === 'offered').length,
      held: held.slice(0, HELD_SHOWN_MAX),
      skipped: skipped.slice(0, SKIPPED_SHOWN.all),
      skipped_count: skipped.length,
      grant_count: Object.keys(config.agent_grants).length + Object.keys(config.user_grants).length,
    });
  }
}
