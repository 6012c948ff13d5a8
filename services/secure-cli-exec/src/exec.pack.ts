import { definePack } from '#tool-kit';
import { execTool } from './exec.tool.ts';
import { processTool } from './process.tool.ts';

export const execPack = definePack({
  name: 'exec',
  host: 'secure-cli-exec',
  tools: [execTool, processTool],
});
