import { LRUCache } from 'lru-cache';
import type { Bus } from '#bus';
import { own, type Snapshot } from '#config';
import { type Caller, Mcp, type McpOwnTool, type ToolSpec } from '#contracts';
import type { ToolSource } from '../../catalogue/catalogue.ts';
import { specOf } from './bridged.source.ts';

const ANSWER_MS_MAX = 2_000;
/** Within the second in which any change must be in force. */
const KEPT_MS = 750;
const ENTRY_COUNT_MAX = 1_000;

/**
 * The tools that a caller's own process or session has beyond the tenant's, such as those that a
 * call has switched on. They end with it, so the gateway keeps no copy.
 */
export class OwnToolsSource implements ToolSource {
  private readonly tenantsWithout = new LRUCache<string, true>({
    max: ENTRY_COUNT_MAX,
    ttl: KEPT_MS,
  });

  constructor(private readonly bus: Bus) {}

  async toolsFor({ config }: Snapshot, caller: Caller): Promise<ToolSpec[]> {
    const servers = config.mcp_servers;
    if (Object.keys(servers).length === 0 || this.tenantsWithout.has(caller.tenant)) return [];
    return (await this.ask(caller)).flatMap(({ server, tool }) => {
      const settings = own(servers, server);
      return settings ? [specOf({ ...tool, server }, settings)] : [];
    });
  }

  forget(tenant: string): void {
    this.tenantsWithout.delete(tenant);
  }

  private async ask({ tenant, context }: Caller): Promise<McpOwnTool[]> {
    const { agent_id, user_id, session_key } = context;
    const request = { tenant, agent_id, user_id, session_key };
    const reply = await this.bus
      .request(Mcp.listOwnTools, request, { timeoutMs: ANSWER_MS_MAX })
      .catch(() => undefined);
    if (!reply?.tenant_has_any) this.tenantsWithout.set(tenant, true);
    return reply?.items ?? [];
  }
}
