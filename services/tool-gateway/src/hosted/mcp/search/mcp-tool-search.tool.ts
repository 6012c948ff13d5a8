import { z } from 'zod';
import type { Bus } from '#bus';
import { mcpPrefixOf, type Snapshot } from '#config';
import { type Caller, ok, type ToolSpec } from '#contracts';
import { availability } from '#policy-engine';
import { defineTool } from '#tool-kit';
import type { Catalogue } from '../../../calls/catalogue/catalogue.ts';
import type { FoundTools } from './found-tools.ts';
import { outageOf } from './server-outages.ts';

const RESULT_COUNT_MAX = 40;
const QUERY_LENGTH_MAX = 1_000;

export interface SearchParts {
  bus: Bus;
  catalogue: Catalogue;
  found: FoundTools;
}

export const mcpToolSearchTool = defineTool({
  name: 'mcp_tool_search',
  description:
    'Find tools of connected MCP servers that are not in your list. ' +
    'Call what it finds with mcp_tool_call.',
  capability: 'read-only',
  groups: ['mcp'],
  requires: 'mcp',
  input: z.strictObject({
    query: z.string().min(1).max(QUERY_LENGTH_MAX).describe('Words for what the tool should do.'),
    max_results: z.int().min(1).max(RESULT_COUNT_MAX).default(5),
  }),
  async run({ query, max_results }, { snapshot, caller }, { bus, catalogue, found }: SearchParts) {
    const { rankTools } = await import('./tool-ranking.ts');
    const bridged = (await catalogue.allowed(snapshot, caller)).filter((it) => it.source === 'mcp');
    const matches = rankTools(bridged, query).slice(0, max_results);
    const servers = [...new Set(matches.map(serverOf))];
    const outages = await Promise.all(servers.map((name) => outageOf(bus, snapshot, caller, name)));
    const tools = matches.map((tool) => {
      const { name, description, parameters } = tool;
      const outage = outages[servers.indexOf(serverOf(tool))];
      const unavailable = outage && `The MCP server "${serverOf(tool)}" ${outage}.`;
      return { name, description, parameters, ...(unavailable && { unavailable }) };
    });
    const names = tools.map(({ name }) => name);
    if (names.length > 0) await found.add(snapshot, caller, names);

    const [ready, stalled] = [true, false].map((isReady) =>
      tools.filter((tool) => !tool.unavailable === isReady).map((tool) => JSON.stringify(tool)),
    );
    const lines = [
      ...(tools.length === 0 ? ['No tool matches. Try other words.'] : []),
      ...section(
        'You can call these tools now, with mcp_tool_call if they are not in your list:',
        ready,
      ),
      ...section('These tools match, but cannot be called at the moment:', stalled),
      ...section(
        'Not searched, since these MCP servers have not listed any tools:',
        (await unlistedServers(catalogue, snapshot, caller)).filter(
          (name) => !bridged.some((tool) => serverOf(tool) === name),
        ),
      ),
    ];
    return ok({ forLlm: lines.join('\n'), structured: { tools } });
  },
});

const serverOf = ({ upstream }: ToolSpec): string => upstream?.server ?? '';

const section = (heading: string, lines: string[] = []): string[] =>
  lines.length > 0 ? [heading, ...lines] : [];

/** Only a server that was never reached answers to any name, here an empty one, under its prefix. */
async function unlistedServers(
  catalogue: Catalogue,
  snapshot: Snapshot,
  caller: Caller,
): Promise<string[]> {
  const names: string[] = [];
  for (const [name, config] of Object.entries(snapshot.config.mcp_servers)) {
    const tool = await catalogue.resolve(snapshot, caller, `${mcpPrefixOf(name, config)}__`);
    if (tool?.upstream?.server === name && !availability(caller, tool, snapshot).removal) {
      names.push(name);
    }
  }
  return names;
}
