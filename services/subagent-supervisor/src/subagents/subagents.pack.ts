import { definePack } from '#tool-kit';
import { delegateTool } from './delegate.tool.ts';
import { spawnTool } from './spawn.tool.ts';

export const subagentsPack = definePack({
  name: 'subagents',
  host: 'subagent-supervisor',
  tools: [spawnTool, delegateTool],
});
