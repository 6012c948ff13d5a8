import { definePack } from '#tool-kit';
import { mcpPromptsTool } from './content/mcp-prompts.tool.ts';
import { mcpResourcesTool } from './content/mcp-resources.tool.ts';
import { mcpToolSearchTool, type SearchParts } from './search/mcp-tool-search.tool.ts';

export const mcpPack = definePack<SearchParts>({
  name: 'mcp',
  host: 'tool-gateway',
  tools: [mcpToolSearchTool, mcpResourcesTool, mcpPromptsTool],
});
