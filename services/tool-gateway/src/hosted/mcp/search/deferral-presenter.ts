import type { ToolSpec } from '#contracts';
import type { Presenter } from '../../../calls/catalogue/catalogue.ts';
import { INDIRECT_CALL } from '../../../calls/catalogue/indirect-call.ts';
import type { FoundTools } from './found-tools.ts';
import { mcpToolSearchTool } from './mcp-tool-search.tool.ts';

const THRESHOLD_DEFAULT = 40;

/** Lists only so many bridged tools, with the search for the rest and a way to call what it finds. */
export const deferralPresenter =
  (found: FoundTools): Presenter =>
  async (tools, snapshot, caller) => {
    const { config, platform } = snapshot;
    const threshold =
      config.mcp.search_threshold ?? platform.mcp.search_threshold ?? THRESHOLD_DEFAULT;
    const isSearch = ({ name }: ToolSpec): boolean => name === mcpToolSearchTool.name;
    const bridged = tools.filter(({ source }) => source === 'mcp');
    if (bridged.length <= threshold) return tools.filter((tool) => !isSearch(tool));
    // Without the search, a tool that is not listed could never be found.
    if (!tools.some(isSearch)) return tools;

    const shown = new Set([
      ...fairShare(bridged, threshold),
      ...(await found.namesFor(snapshot, caller).catch(() => [])),
    ]);
    return [
      INDIRECT_CALL,
      ...tools.filter(({ source, name }) => source !== 'mcp' || shown.has(name)),
    ].sort((one, other) => (one.name < other.name ? -1 : 1));
  };

/** Takes from each server in turn, so that one with many tools does not hide the others. */
function fairShare(tools: ToolSpec[], count: number): string[] {
  const counts = new Map<string | undefined, number>();
  const ranked = tools.map(({ name, upstream }) => {
    const rank = counts.get(upstream?.server) ?? 0;
    counts.set(upstream?.server, rank + 1);
    return { name, rank };
  });
  return ranked
    .sort((one, other) => one.rank - other.rank)
    .slice(0, count)
    .map(({ name }) => name);
}
