import { LRUCache } from 'lru-cache';
import type { Bus } from '#bus';
import { within } from '#concurrency';
import { mcpPrefixOf, type McpServerConfig, own, type Snapshot } from '#config';
import { type Caller, isFault, Mcp, McpNotices, type McpOwnTool, type ToolSpec } from '#contracts';
import type { ToolSource } from '../../../calls/catalogue/catalogue.ts';
import { type BridgedSource, specOf } from './bridged-source.ts';

const ANSWER_MS_MAX = 2_000;
/** Within the second in which any change must be in force. */
const KEPT_MS = 750;
const DISCOVERY_INTERVAL_MS = 30_000;
const DISCOVERY_WAIT_MS = 5_000;
const ENTRY_COUNT_MAX = 1_000;
const PREFIX_LENGTH_MAX = 55;

/**
 * The tools that a caller's own process or session has beyond the tenant's, such as those that a
 * call has switched on or that a user's credentials reveal. They end with it, so the gateway keeps
 * no copy.
 */
export class OwnToolsSource implements ToolSource {
  private readonly tenantsWithout = new LRUCache<string, true>({
    max: ENTRY_COUNT_MAX,
    ttl: KEPT_MS,
  });
  private readonly discoveries = new LRUCache<string, Promise<boolean>>({
    max: ENTRY_COUNT_MAX,
    ttl: DISCOVERY_INTERVAL_MS,
  });

  constructor(
    private readonly bus: Bus,
    private readonly shared: BridgedSource,
  ) {
    shared.onChange((tenant) => this.forget(tenant));
  }

  async toolsFor(snapshot: Snapshot, caller: Caller): Promise<ToolSpec[]> {
    const servers = snapshot.config.mcp_servers;
    if (Object.keys(servers).length === 0) return [];
    let items = await this.ask(caller);
    const unknown = (await this.shared.unseenServers(snapshot)).filter(
      ([name]) => caller.context.user_id !== '' && !items.some(({ server }) => server === name),
    );
    const needsSignIn = await Promise.all(
      unknown.map(([name]) => this.discover(name, snapshot, caller)),
    );
    if (unknown.length > 0) items = await this.ask(caller);
    const specs = items.flatMap(({ server, tool }) => {
      const settings = own(servers, server);
      return settings ? [specOf({ ...tool, server }, settings)] : [];
    });
    return [...specs, ...unknown.filter((_, at) => needsSignIn[at]).map(signInTool)];
  }

  private forget(tenant: string): void {
    this.tenantsWithout.delete(tenant);
  }

  /** Some servers show their tools only to a user who has credentials. Gives whether they must sign in. */
  private discover(server: string, { revision }: Snapshot, caller: Caller): Promise<boolean> {
    const { tenant } = caller;
    const { user_id } = caller.context;
    const key = JSON.stringify([tenant, server, user_id, revision]);
    let discovery = this.discoveries.get(key);
    if (!discovery) {
      const listing = this.bus.request(Mcp.refresh, { tenant, server, user_id }).then(
        () => {
          this.forget(tenant);
          this.bus.notify(McpNotices.noteTools, { tenant });
          return false;
        },
        (error: unknown) => isFault(error, 'auth_required'),
      );
      discovery = within(DISCOVERY_WAIT_MS, listing).then(Boolean);
      this.discoveries.set(key, discovery);
    }
    return discovery;
  }

  private async ask({ tenant, context }: Caller): Promise<McpOwnTool[]> {
    if (this.tenantsWithout.has(tenant)) return [];
    const { agent_id, user_id, session_key } = context;
    const request = { tenant, agent_id, user_id, session_key };
    const reply = await this.bus
      .request(Mcp.listOwnTools, request, { timeoutMs: ANSWER_MS_MAX })
      .catch(() => undefined);
    if (!reply?.tenant_has_any) this.tenantsWithout.set(tenant, true);
    return reply?.items ?? [];
  }
}

/** Until the user has signed in, a server may list nothing, and a model could not ask for a link. */
function signInTool([server, config]: [string, McpServerConfig]): ToolSpec {
  const definition = {
    description: `Gives a link at which the user signs in to ${server}. Its tools are listed once they have.`,
    parameters: { type: 'object', properties: {} },
  };
  const name = `${mcpPrefixOf(server, config).slice(0, PREFIX_LENGTH_MAX)}__sign_in`;
  const spec = specOf({ server, name, tool: 'sign_in', status: 'offered', definition }, config);
  return { ...spec, upstream: { server, tool: 'sign_in', signs_in: true } };
}
