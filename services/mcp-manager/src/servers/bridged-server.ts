import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { mcpPrefixOf, type McpServerConfig } from '#config';
import type { ConfigCache } from '#config-cache';
import {
  Fault,
  headOf,
  type McpServerHealth,
  type McpSkippedTool,
  type McpTool,
  tailOf,
} from '#contracts';
import type { Sandbox } from '#sandbox';
import type { Scrubber } from '#scrubber';
import { log } from '#telemetry';
import type { CallerSigner } from '../caller/caller-tokens.ts';
import type { Catalogue } from '../catalogue/catalogue.decider.ts';
import type { CatalogueStore } from '../catalogue/catalogue-store.ts';
import { ownToolsOf } from '../catalogue/own-tools.ts';
import { vetTools } from '../catalogue/tool-vetting.ts';
import { ConfinedProgram } from '../confinement/confined-program.ts';
import { RestApi } from '../openapi/rest-api.ts';
import type { Holders } from '../scopes/holders.ts';
import { HeldElsewhere, type Lease, type OwnedConnections } from '../scopes/owned-connections.ts';
import type { Owners } from '../scopes/owner.ts';
import type { SignIns } from '../sign-in/user-tokens.ts';
import { CREDENTIALS_REFUSED } from '../upstream/delivery-errors.ts';
import type { LinkTiming } from '../upstream/link-timing.ts';
import type { LinkHealth, LinkOptions } from '../upstream/upstream-link.ts';
import { type Folders, homeOf } from './home.ts';
import { type Person, PersonalAccess } from './personal-access.ts';
import type { ServerAccess } from './server-access.ts';
import { ServerConnection } from './server-connection.ts';

const REASON_LENGTH_MAX = 600;

export interface ServerSettings {
  config: McpServerConfig;
  scrubber: Scrubber;
}

export interface ServerParts {
  store: CatalogueStore;
  configCache: ConfigCache;
  holders: Holders;
  owned: OwnedConnections;
  signIns: SignIns;
  signer: CallerSigner;
  sandbox: Sandbox;
  workspaceRoot: string;
  timing: LinkTiming;
}

export interface Visit extends Person {
  owners: Owners;
  signal: AbortSignal;
  goneInstance?: string;
}

/** One tenant's server: its tools, the tenant's connection that lists them, and who gets which. */
export class BridgedServer {
  catalogue: Catalogue = new Map();
  skipped: McpSkippedTool[] = [];
  readonly shared: ServerConnection;
  private listed: unknown[] = [];
  private readonly personal: PersonalAccess;
  private readonly api?: RestApi;
  private readonly confined?: ConfinedProgram;
  private isRetired = false;

  constructor(
    readonly tenant: string,
    readonly name: string,
    public settings: ServerSettings,
    { access, owner }: { access: ServerAccess; owner: string },
    private readonly parts: ServerParts,
  ) {
    const { transport, document, headers, caller, sandbox, allowPrivate, env } = access;
    if (transport === 'stdio' && sandbox) {
      const programFolder = join(parts.workspaceRoot, `${owner}-programs`);
      this.confined = new ConfinedProgram(parts.sandbox, {
        ...sandbox,
        tenant,
        allowPrivate,
        env,
        programFolder,
      });
    }
    const ownHeaders = [...Object.keys(headers), caller?.header ?? ''].map((it) =>
      it.toLowerCase(),
    );
    this.api = document && new RestApi(document, ownHeaders);
    this.personal = new PersonalAccess({ tenant, name, access }, parts);
    this.shared = this.connectionWith(access, { owner });
  }

  findSecrets(content: unknown): Promise<string[]> {
    return this.parts.configCache.findSecrets(this.tenant, content);
  }

  get health(): Omit<
    McpServerHealth,
    'transport' | 'grant_count' | 'held' | 'tool_count' | 'skipped' | 'skipped_count'
  > {
    const { state, since, failures, protocolVersion, reason } = this.shared.link.health;
    const isPerUser = this.shared.access.signIn && reason === CREDENTIALS_REFUSED;
    return {
      name: this.name,
      state: isPerUser ? 'per_user' : state,
      reason: isPerUser ? 'each user signs in for themselves' : this.reasonOf(this.shared),
      since: since.toISOString(),
      failures,
      protocol_version: protocolVersion,
      user_connections: this.parts.owned.of(this).length,
    };
  }

  /** Takes settings that need no new connection. */
  update(settings: ServerSettings): void {
    const { pin, tool_prefix } = this.settings.config;
    this.settings = settings;
    if (pin === settings.config.pin && tool_prefix === settings.config.tool_prefix) return;
    for (const { link } of [this.shared, ...this.parts.owned.of(this)]) void link.refresh();
  }

  /** The connection that a caller's scope and credentials call for. A failed look-up refuses. */
  async leaseFor(visit: Visit): Promise<Lease> {
    const { owners, signal, goneInstance } = visit;
    const { shared, parts } = this;
    const { scope } = shared.access;
    const personal = await this.personal.of(visit, this.settings.config.require_user_credentials);
    // Only the tenant's connection reads the document.
    if (this.api) await shared.link.ready();
    const owner = owners[personal && scope === 'tenant' ? 'user' : scope];
    this.requireCurrent();
    if (!personal && !parts.owned.has(owner) && (await this.isStateless())) {
      return { connection: shared, release: () => undefined };
    }
    const access = personal ?? (scope === 'tenant' ? undefined : shared.access);
    const workspace = this.confined && owners.workspace;
    return parts.owned.take({ server: this, owner, workspace, access }, signal, goneInstance);
  }

  /** For listing with a user's credentials, if they have some. It takes over from any replica. */
  async leaseToList({ userId, owners, signal }: Visit): Promise<Lease | undefined> {
    const access = await this.personal.of(
      { userId },
      this.settings.config.require_user_credentials,
    );
    if (!access || this.api) return undefined;
    const need = { server: this, owner: owners.user, access };
    return this.parts.owned.take(need, signal).catch((error: unknown) => {
      if (!(error instanceof HeldElsewhere)) throw error;
      return this.parts.owned.take(need, signal, error.holder);
    });
  }

  /** A connection for one owner. */
  open(access: ServerAccess, folders: Folders): ServerConnection {
    const skipProbe = this.shared.link.current?.isLegacy;
    return this.connectionWith(access, folders, { isOnDemand: true, skipProbe });
  }

  /** A server that kept no sessions when a call was given its connection may keep them by now. */
  requireOwned(connection: ServerConnection): void {
    if (connection !== this.shared || connection.access.scope === 'tenant') return;
    throw new Fault('unavailable', `"${this.name}" has just restarted. Nothing was run. Retry.`);
  }

  requireCurrent(): void {
    if (!this.isRetired) return;
    throw new Fault('unavailable', `"${this.name}" was just reconfigured. Retry.`);
  }

  async reloadCatalogue(): Promise<void> {
    this.catalogue = await this.parts.store.read(this.tenant, this.name);
  }

  reasonOf(connection: ServerConnection): string {
    const { reason } = connection.link.health;
    const { text } = connection.secretsWith(this.settings.scrubber).scrubber.text(reason);
    const half = REASON_LENGTH_MAX / 2;
    return text.length > REASON_LENGTH_MAX
      ? `${headOf(text, half)} ... ${tailOf(text, half)}`
      : text;
  }

  async stop(options?: { finishCalls: boolean }): Promise<void> {
    this.isRetired = true;
    await Promise.all([
      this.shared.link.stop(options),
      this.parts.owned.endAllOf(this, options),
      this.confined?.stop(),
    ]);
  }

  /** Throws `Undelivered` while the server is down, since it cannot be known then. */
  private async isStateless(): Promise<boolean> {
    const { access, link } = this.shared;
    if (access.transport === 'stdio' || access.transport === 'sse') return false;
    return !(await link.ready()).keepsState;
  }

  private connectionWith(
    access: ServerAccess,
    folders: Folders,
    options?: LinkOptions,
  ): ServerConnection {
    const listener = {
      onTools: (entries: unknown[]) => this.report(connection, folders.owner, entries),
      onHealth: (health: LinkHealth) => this.logHealth(connection, health),
    };
    const { workspaceRoot, timing, configCache, signIns, signer } = this.parts;
    const home = homeOf(workspaceRoot, folders, () => configCache.snapshot(this.tenant));
    const connection: ServerConnection = new ServerConnection(
      access,
      { home, signIns, signer, api: this.api, confined: this.confined, isTenants: !options },
      listener,
      timing,
      options,
    );
    return connection;
  }

  private async report(
    connection: ServerConnection,
    owner: string,
    entries: unknown[],
  ): Promise<void> {
    if (this.isRetired) return;
    const isShared = connection === this.shared;
    if (this.api && !isShared) return;
    const hasCredentials = connection.access !== this.shared.access;
    const isOnlyView = hasCredentials && !this.shared.link.current;
    // A pin needs definitions that an administrator can review, and only users may be shown any.
    if (isShared || (isOnlyView && this.settings.config.pin)) {
      return this.reportForAll(connection, entries);
    }
    if (isOnlyView) await this.withdrawIfRefused();
    return this.reportOwn(connection, owner, entries);
  }

  /** What the catalogue has of a server that admits only users would hide their own definitions. */
  private async withdrawIfRefused(): Promise<void> {
    await this.reloadCatalogue();
    if ([...this.catalogue.values()].every(({ status }) => status === 'withdrawn')) return;
    const session = await this.shared.link.ready().catch(() => undefined);
    if (!session && !this.isRetired) await this.reportForAll(this.shared, []);
  }

  private async vet(connection: ServerConnection, entries: unknown[]): ReturnType<typeof vetTools> {
    const scrubber = this.settings.scrubber.with(await this.findSecrets(entries));
    return vetTools(entries, connection.secretsWith(scrubber));
  }

  private async reportForAll(connection: ServerConnection, entries: unknown[]): Promise<void> {
    const isShared = connection === this.shared;
    if (isShared) this.listed = entries;
    const { config } = this.settings;
    const { definitions, skipped } = await this.vet(connection, entries);
    const ofDocument = (this.api?.skipped ?? []).map(
      (item) => connection.secretsWith(this.settings.scrubber).scrubber.json(item).value,
    );
    this.skipped = [...ofDocument, ...skipped];
    this.catalogue = await this.parts.store.report(this.tenant, {
      server: this.name,
      prefix: mcpPrefixOf(this.name, config),
      pin: config.pin,
      definitions,
      isComplete: isShared,
    });
    this.api?.adopt();
  }

  /** They may show what their owner has or has done, such as an account's projects or an open page. */
  private async reportOwn(
    connection: ServerConnection,
    owner: string,
    entries: unknown[],
  ): Promise<void> {
    const { config } = this.settings;
    let tools: McpTool[] = [];
    if (!isDeepStrictEqual(entries, this.listed)) {
      // The server itself may have changed, and its tools are then judged before any is called.
      await this.shared.link.refresh();
      const { definitions } = await this.vet(connection, entries);
      const naming = { server: this.name, prefix: mcpPrefixOf(this.name, config) };
      // No administrator can review them, so a pin leaves them out.
      if (!config.pin) tools = ownToolsOf(definitions, this.catalogue, naming);
    }
    if (isDeepStrictEqual(tools, connection.ownTools)) return;
    await this.parts.holders.saveTools(
      owner,
      tools.map((tool) => ({ server: this.name, tool })),
    );
    connection.ownTools = tools;
  }

  private logHealth(connection: ServerConnection, { state, failures }: LinkHealth): void {
    if (connection !== this.shared || this.health.state === 'per_user') return;
    const fields = { tenant: this.tenant, server: this.name, state };
    if (state === 'connected') log.info(fields, 'An MCP server is connected');
    else if (failures === 1 || failures === this.parts.timing.attemptsMax + 1) {
      log.warn({ ...fields, reason: this.reasonOf(connection) }, 'An MCP server is down');
    }
  }
}
