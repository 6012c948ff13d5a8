import { definePack } from '#tool-kit';
import { mcpToolSearchTool, type SearchParts } from './mcp-tool-search.tool.ts';

export const mcpPack = definePack<SearchParts>({
  name: 'mcp',
  host: 'tool-gateway',
  tools: [mcpToolSearchTool],
});
