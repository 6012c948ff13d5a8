import { z } from 'zod';
import { ok } from '#contracts';
import { defineTool } from '#tool-kit';
import type { Catalogue } from '../../catalogue/catalogue.ts';
import type { FoundTools } from './found.tools.ts';

const RESULT_COUNT_MAX = 40;
const QUERY_LENGTH_MAX = 1_000;

export interface SearchParts {
  catalogue: Catalogue;
  found: FoundTools;
}

export const mcpToolSearchTool = defineTool({
  name: 'mcp_tool_search',
  description:
    'Find tools of connected MCP servers that are not in your list. ' +
    'What it finds can be called at once, and joins your list.',
  capability: 'read-only',
  groups: ['mcp'],
  requires: 'mcp',
  input: z.strictObject({
    query: z.string().min(1).max(QUERY_LENGTH_MAX).describe('Words for what the tool should do.'),
    max_results: z.int().min(1).max(RESULT_COUNT_MAX).default(5),
  }),
  async run({ query, max_results }, { snapshot, caller }, { catalogue, found }: SearchParts) {
    const { rankTools } = await import('./tool.ranking.ts');
    const bridged = (await catalogue.allowed(snapshot, caller)).filter((it) => it.source === 'mcp');
    const tools = rankTools(bridged, query)
      .slice(0, max_results)
      .map(({ name, description, parameters }) => ({ name, description, parameters }));
    if (tools.length === 0) {
      return ok({ forLlm: 'No tool matches. Try other words.', structured: { tools } });
    }
    await found.add(
      snapshot,
      caller,
      tools.map(({ name }) => name),
    );
    const lines = tools.map((tool) => JSON.stringify(tool));
    return ok({
      forLlm: ['You can call these tools now:', ...lines].join('\n'),
      structured: { tools },
    });
  },
});
