import { mcpPrefixOf, type McpServerConfig, own, type Snapshot } from '#config';
import type { ToolSpec } from '#contracts';
import type { ToolSource } from '../../../calls/catalogue/catalogue.ts';
import type { AnnouncedTool, AnnouncedTools } from './announced-tools.ts';

const CEILING_IN_TIMEOUTS = 10;
const CEILING_SECONDS_MAX = 3_600;

interface View {
  announced: AnnouncedTool[];
  specs: ToolSpec[];
  /** Enabled servers that have no tools that we know of. */
  unseen: [name: string, config: McpServerConfig][];
}

/** The tools of a tenant's MCP servers, for the catalogue. */
export class BridgedSource implements ToolSource {
  private readonly views = new WeakMap<Snapshot, View>();

  constructor(private readonly announced: AnnouncedTools) {}

  onChange(listener: (tenant: string) => void): void {
    this.announced.onChange(listener);
  }

  async toolsFor(snapshot: Snapshot): Promise<ToolSpec[]> {
    return (await this.viewOf(snapshot)).specs;
  }

  async unseenServers(snapshot: Snapshot): Promise<View['unseen']> {
    return (await this.viewOf(snapshot)).unseen;
  }

  /** A name under the prefix of a server that was never reached goes to it, and learns why not. */
  async presume(snapshot: Snapshot, name: string): Promise<ToolSpec | undefined> {
    for (const [server, config] of (await this.viewOf(snapshot)).unseen) {
      const start = `${mcpPrefixOf(server, config)}__`;
      if (!name.startsWith(start)) continue;
      const definition = { description: '', parameters: ANY_OBJECT };
      return specOf(
        { server, name, tool: name.slice(start.length), status: 'offered', definition },
        config,
      );
    }
    return undefined;
  }

  private async viewOf(snapshot: Snapshot): Promise<View> {
    const servers = snapshot.config.mcp_servers;
    const known = this.views.get(snapshot);
    if (known?.announced === NONE) return known;
    const announced =
      Object.keys(servers).length > 0 ? await this.announced.of(snapshot.tenant) : NONE;
    if (known?.announced === announced) return known;

    const specs = announced.flatMap((tool) => {
      const config = own(servers, tool.server);
      return config ? [specOf(tool, config)] : [];
    });
    const seen = new Set(announced.map(({ server }) => server));
    const unseen = Object.entries(servers).filter(
      ([name, { enabled }]) => enabled && !seen.has(name),
    );
    const view = { announced, specs, unseen };
    this.views.set(snapshot, view);
    return view;
  }
}

const NONE: AnnouncedTool[] = [];
const ANY_OBJECT = { type: 'object' };

type Described = Pick<AnnouncedTool, 'server' | 'tool' | 'name' | 'status'> & {
  definition: Omit<AnnouncedTool['definition'], 'digest'>;
};

export function specOf(
  { server, tool, name, status, definition }: Described,
  config: McpServerConfig,
): ToolSpec {
  const { timeout_sec, max_timeout_sec } = config;
  const usualCeilingMs = Math.min(timeout_sec * CEILING_IN_TIMEOUTS, CEILING_SECONDS_MAX) * 1_000;
  return {
    name,
    description: definition.description,
    parameters: definition.parameters,
    output: definition.output_schema,
    capability: 'mcp-bridged',
    groups: ['mcp', `mcp:${server}`],
    source: 'mcp',
    host: 'mcp-manager',
    timeout_ms: max_timeout_sec ? max_timeout_sec * 1_000 : usualCeilingMs,
    upstream: {
      server,
      tool,
      ...(status === 'held' && { held: true }),
      ...(definition.read_only && { read_only: true }),
    },
  };
}
