import { IsNull, Not } from 'typeorm';
import type { Bus } from '#bus';
import { cacheBytes, jsonBytes, TenantCache } from '#concurrency';
import { McpNotices, type McpTool } from '#contracts';
import type { Database } from '#event-store';
import { McpToolRow } from '../mcp.entity.ts';

/** A tenant has one entry. */
const ONLY = '';
/** For a notice that was missed. */
const RECHECK_MS = 3_000;

export interface AnnouncedTool extends McpTool {
  server: string;
}

interface Copy {
  /** Differs after every write to the tenant's rows, even those of a tenant made again. */
  mark: number;
  tools: AnnouncedTool[];
  bytes: number;
}

interface Entry {
  copy: Promise<Copy>;
  checkedAtMs: number;
}

/** Each tenant's bridged tools, in memory. The list stays the same object until it changes. */
export class AnnouncedTools {
  private readonly entries = new TenantCache<Entry>(cacheBytes('bridgedTools'));
  private readonly listeners: ((tenant: string) => void)[] = [];
  private stopListening?: () => void;

  constructor(
    private readonly database: Database,
    private readonly bus: Bus,
  ) {}

  start(): void {
    this.stopListening = this.bus.listen(McpNotices.noteTools, ({ tenant }) => {
      const entry = this.entries.get(tenant, ONLY);
      if (entry) entry.checkedAtMs = -Infinity;
      for (const listener of this.listeners) listener(tenant);
    });
  }

  stop(): void {
    this.stopListening?.();
  }

  onChange(listener: (tenant: string) => void): void {
    this.listeners.push(listener);
  }

  async of(tenant: string): Promise<AnnouncedTool[]> {
    const earlier = this.entries.get(tenant, ONLY);
    if (earlier && performance.now() - earlier.checkedAtMs <= RECHECK_MS)
      return (await earlier.copy).tools;
    const entry = { copy: this.read(tenant, earlier?.copy), checkedAtMs: performance.now() };
    this.entries.set(tenant, ONLY, entry, 0);
    try {
      const { tools, bytes } = await entry.copy;
      if (this.entries.get(tenant, ONLY) === entry) this.entries.set(tenant, ONLY, entry, bytes);
      return tools;
    } catch (error) {
      this.entries.delete(tenant, ONLY);
      throw error;
    }
  }

  private async read(tenant: string, earlier?: Promise<Copy>): Promise<Copy> {
    const known = await earlier?.catch(() => undefined);
    try {
      const [{ mark } = { mark: 0 }] = await this.database.query<{ mark: number }>(
        'SELECT coalesce(sum(xmin::text::bigint), 0)::float8 AS mark FROM gateway.mcp_tools WHERE tenant = $1',
        [tenant],
      );
      if (known?.mark === mark) return known;
      const rows = await this.database.repository(McpToolRow).find({
        where: { tenant, announced: Not(IsNull()) },
        order: { server: 'ASC', tool: 'ASC' },
      });
      const tools = rows.map(({ server, announced }) => ({
        ...(JSON.parse(announced ?? '') as McpTool),
        server,
      }));
      return { mark, tools, bytes: jsonBytes(tools) };
    } catch (error) {
      if (known) return known;
      throw error;
    }
  }
}
