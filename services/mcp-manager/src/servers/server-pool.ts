import { isDeepStrictEqual } from 'node:util';
import { KeyedQueue, Repeater } from '#concurrency';
import { own, type Snapshot } from '#config';
import { Fault, isFault, messageOf } from '#contracts';
import { gauge } from '#telemetry';
import { tenantOwner } from '../scopes/owner.ts';
import { BridgedServer, type ServerParts } from './bridged-server.ts';
import { accessOf } from './server-access.ts';

const SWEEP_INTERVAL_MS = 2_000;
const TENANT_SERVER_COUNT_MAX = 200;

/** A server, or why there can be no connection to it as it is configured. */
export type PoolEntry = BridgedServer | { problem: string };

/** Keeps a connection to each enabled server of each tenant. Tenants never share one. */
export class ServerPool {
  private readonly tenants = new Map<string, Map<string, PoolEntry>>();
  private readonly applied = new WeakSet<Snapshot>();
  private readonly turns = new KeyedQueue();
  private readonly changed = new Set<string>();
  private readonly retiring = new Set<BridgedServer>();
  private readonly sweeper = new Repeater('Following MCP servers', SWEEP_INTERVAL_MS, () =>
    this.sweep(),
  );
  private readonly undo: (() => void)[] = [];
  private isStopped = false;

  constructor(private readonly parts: ServerParts) {}

  start(): void {
    this.undo.push(
      this.parts.configCache.onChange((tenants) => {
        for (const tenant of tenants) this.changed.add(tenant);
        this.sweeper.wake();
      }),
      gauge('toolplane.mcp.server.up', 'Whether an MCP server is connected.', (observe) => {
        for (const { tenant, name, health } of this.servers()) {
          const attributes = { 'toolplane.tenant': tenant, 'toolplane.mcp.server': name };
          observe(Number(['connected', 'per_user'].includes(health.state)), attributes);
        }
      }),
    );
    this.sweeper.start();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    for (const step of this.undo) step();
    await this.sweeper.stop();
    await Promise.all([...this.servers(), ...this.retiring].map((server) => server.stop()));
  }

  /** The tenant's enabled servers, under a configuration that is no older than the snapshot. */
  async entriesOf(snapshot: Snapshot): Promise<ReadonlyMap<string, PoolEntry>> {
    if (!this.applied.has(snapshot)) {
      await this.apply(snapshot.tenant);
      this.applied.add(snapshot);
    }
    return this.tenants.get(snapshot.tenant) ?? new Map();
  }

  async serverOf(snapshot: Snapshot, name: string): Promise<BridgedServer> {
    const entry = (await this.entriesOf(snapshot)).get(name);
    if (entry instanceof BridgedServer) return entry;
    if (entry) throw new Fault('unavailable', `The MCP server "${name}" is down: ${entry.problem}`);
    throw new Fault('not_found', `There is no enabled MCP server "${name}".`);
  }

  private servers(): BridgedServer[] {
    const entries = [...this.tenants.values()].flatMap((servers) => [...servers.values()]);
    return entries.filter((entry) => entry instanceof BridgedServer);
  }

  private async sweep(): Promise<void> {
    const failures: unknown[] = [];
    for (const tenant of Array.from(this.changed)) {
      if (this.isStopped) return;
      this.changed.delete(tenant);
      try {
        if (await this.apply(tenant)) await this.forgetRemoved(tenant);
      } catch (error) {
        this.changed.add(tenant);
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  }

  /** One at a time for each tenant, so that an older configuration never lands on a newer one. */
  private apply(tenant: string): Promise<boolean> {
    return this.turns.run(tenant, () => this.applyLatest(tenant));
  }

  /** Returns whether the tenant still exists. */
  private async applyLatest(tenant: string): Promise<boolean> {
    const snapshot = await this.parts.configCache.snapshot(tenant).catch((error: unknown) => {
      if (!isFault(error, 'not_found')) throw error;
    });
    const before = this.tenants.get(tenant) ?? new Map<string, PoolEntry>();
    const after = snapshot ? await this.entriesFor(snapshot, before) : new Map<string, PoolEntry>();
    if (this.isStopped) return false;
    if (after.size > 0) this.tenants.set(tenant, after);
    else this.tenants.delete(tenant);

    for (const [name, entry] of before) {
      if (entry instanceof BridgedServer && after.get(name) !== entry) this.retire(entry);
    }
    for (const [name, entry] of after) {
      if (entry instanceof BridgedServer && before.get(name) !== entry)
        void entry.shared.link.connect();
    }
    return snapshot !== undefined;
  }

  private async entriesFor(
    snapshot: Snapshot,
    before: Map<string, PoolEntry>,
  ): Promise<Map<string, PoolEntry>> {
    const {
      tenant,
      config: { enabled, mcp_servers },
    } = snapshot;
    const entries = new Map<string, PoolEntry>();
    const wanted = Object.entries(mcp_servers).filter(([, server]) => enabled && server.enabled);
    if (wanted.length === 0) return entries;
    const { values, scrubber } = await this.parts.configCache.secrets(tenant);
    for (const [name, config] of wanted) {
      try {
        if (entries.size >= TENANT_SERVER_COUNT_MAX) {
          throw new Error(`A tenant may have ${TENANT_SERVER_COUNT_MAX} servers enabled.`);
        }
        const access = accessOf(snapshot, name, config, values);
        const held = before.get(name);
        const settings = { config, scrubber };
        const isSame =
          held instanceof BridgedServer && isDeepStrictEqual(held.shared.access, access);
        if (isSame) held.update(settings);
        const shared = { access, owner: tenantOwner(snapshot, name) };
        entries.set(
          name,
          isSame ? held : new BridgedServer(tenant, name, settings, shared, this.parts),
        );
      } catch (error) {
        entries.set(name, { problem: messageOf(error) });
      }
    }
    return entries;
  }

  private retire(server: BridgedServer): void {
    this.retiring.add(server);
    void server.stop({ finishCalls: true }).then(() => this.retiring.delete(server));
  }

  private async forgetRemoved(tenant: string): Promise<void> {
    for (const name of await this.parts.store.servers(tenant)) {
      const isConfigured = async (): Promise<boolean> =>
        own((await this.parts.configCache.snapshot(tenant)).config.mcp_servers, name) !== undefined;
      if (await isConfigured()) continue;
      // Another replica may be ahead of this one, and have just added it.
      await this.parts.configCache.confirm();
      if (!(await isConfigured())) await this.parts.store.forget(tenant, name);
    }
  }
}
