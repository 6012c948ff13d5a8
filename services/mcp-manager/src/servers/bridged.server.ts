import { LRUCache } from 'lru-cache';
import { mcpPrefixOf, type McpServerConfig, secretPath } from '#config';
import type { ConfigCache } from '#config-cache';
import { Fault, type McpServerHealth, type McpSkippedTool } from '#contracts';
import type { Scrubber } from '#scrubber';
import { log } from '#telemetry';
import type { Catalogue } from '../catalogue/catalogue.decider.ts';
import type { CatalogueStore } from '../catalogue/catalogue.store.ts';
import { vetTools } from '../catalogue/tool.vetting.ts';
import type { LinkTiming } from '../upstream/link-timing.ts';
import type { LinkHealth } from '../upstream/upstream.link.ts';
import { type ServerAccess, withCredential } from './server-access.ts';
import { ServerConnection } from './server.connection.ts';
import { UserConnections } from './user.connections.ts';

const REASON_LENGTH_MAX = 600;
const SKIPPED_SHOWN_MAX = 20;
/** Within the second in which any change must be in force. */
const NO_CREDENTIAL_MS = 500;

export interface ServerSettings {
  config: McpServerConfig;
  scrubber: Scrubber;
}

export interface ServerParts {
  store: CatalogueStore;
  configCache: ConfigCache;
  timing: LinkTiming;
}

/** One tenant's server: its shared connection, its users' connections, and its tools. */
export class BridgedServer {
  catalogue: Catalogue = new Map();
  skipped: McpSkippedTool[] = [];
  readonly shared: ServerConnection;
  readonly users: UserConnections;
  private readonly retiring = new Set<ServerConnection>();
  private readonly usersWithout = new LRUCache<string, true>({ max: 1_000, ttl: NO_CREDENTIAL_MS });
  private isRetired = false;

  constructor(
    readonly tenant: string,
    readonly name: string,
    public settings: ServerSettings,
    access: ServerAccess,
    private readonly parts: ServerParts,
  ) {
    this.shared = this.open(access);
    this.users = new UserConnections({
      open: (userAccess) => this.open(userAccess),
      retire: (connection) => {
        this.retiring.add(connection);
        void connection.link
          .stop({ finishCalls: true })
          .then(() => this.retiring.delete(connection));
      },
    });
  }

  get health(): Omit<McpServerHealth, 'transport' | 'grant_count' | 'held' | 'tool_count'> {
    const { state, since, failures, protocolVersion } = this.shared.link.health;
    return {
      name: this.name,
      state,
      reason: this.reasonOf(this.shared),
      since: since.toISOString(),
      failures,
      protocol_version: protocolVersion,
      skipped: this.skipped.slice(0, SKIPPED_SHOWN_MAX),
      user_connections: this.users.all.length,
    };
  }

  /** Takes settings that need no new connection. */
  update(settings: ServerSettings): void {
    const { pin, tool_prefix } = this.settings.config;
    this.settings = settings;
    if (pin === settings.config.pin && tool_prefix === settings.config.tool_prefix) return;
    for (const { link } of [this.shared, ...this.users.all]) void link.refresh();
  }

  /** The user's own connection or the tenant's. A failed look-up refuses the call. */
  async connectionFor(userId: string): Promise<ServerConnection> {
    const access = await this.accessFor(userId);
    if (this.isRetired)
      throw new Fault('unavailable', `"${this.name}" was just reconfigured. Retry.`);
    if (access) return this.users.take(userId, access);
    this.users.drop(userId);
    if (!this.settings.config.require_user_credentials) return this.shared;
    const lack = userId
      ? 'this user has none. Ask an administrator to add them'
      : 'the call has no user_id';
    throw new Fault(
      'denied',
      `The MCP server "${this.name}" needs the user's own credentials, and ${lack}.`,
    );
  }

  async reloadCatalogue(): Promise<void> {
    this.catalogue = await this.parts.store.read(this.tenant, this.name);
  }

  reasonOf(connection: ServerConnection): string {
    const { reason } = connection.link.health;
    const { text } = connection.secretsWith(this.settings.scrubber).scrubber.text(reason);
    const half = REASON_LENGTH_MAX / 2;
    return text.length > REASON_LENGTH_MAX
      ? `${text.slice(0, half)} ... ${text.slice(-half)}`
      : text;
  }

  async stop(options?: { finishCalls: boolean }): Promise<void> {
    this.isRetired = true;
    const connections = [this.shared, ...this.users.all, ...this.retiring];
    await Promise.all(connections.map(({ link }) => link.stop(options)));
  }

  private async accessFor(userId: string): Promise<ServerAccess | undefined> {
    const isRequired = this.settings.config.require_user_credentials;
    if (userId === '' || (!isRequired && this.usersWithout.has(userId))) return undefined;
    const resource = secretPath('mcp_servers', this.name);
    const { user } = await this.parts.configCache.credentials(this.tenant, resource, userId);
    const access = user
      .map((credential) => withCredential(this.shared.access, credential))
      .find(Boolean);
    if (!access) this.usersWithout.set(userId, true);
    return access;
  }

  private open(access: ServerAccess): ServerConnection {
    const listener = {
      onTools: (entries: unknown[]) => this.report(connection, entries),
      onHealth: (health: LinkHealth) => this.logHealth(connection, health),
    };
    const connection: ServerConnection = new ServerConnection(access, listener, this.parts.timing);
    return connection;
  }

  private async report(connection: ServerConnection, entries: unknown[]): Promise<void> {
    const isShared = connection === this.shared;
    // What a user is shown counts only where the tenant's own connection is shown nothing.
    if (this.isRetired || (!isShared && this.shared.link.health.state === 'connected')) return;
    const { config, scrubber } = this.settings;
    const { definitions, skipped } = await vetTools(entries, connection.secretsWith(scrubber));
    this.skipped = skipped;
    this.catalogue = await this.parts.store.report(this.tenant, {
      server: this.name,
      prefix: mcpPrefixOf(this.name, config),
      pin: config.pin,
      definitions,
      isComplete: isShared,
    });
  }

  private logHealth(connection: ServerConnection, { state, failures }: LinkHealth): void {
    if (connection !== this.shared) return;
    const fields = { tenant: this.tenant, server: this.name, state };
    if (state === 'connected') log.info(fields, 'An MCP server is connected');
    else if (failures === 1 || failures === this.parts.timing.attemptsMax + 1) {
      log.warn({ ...fields, reason: this.reasonOf(connection) }, 'An MCP server is down');
    }
  }
}
