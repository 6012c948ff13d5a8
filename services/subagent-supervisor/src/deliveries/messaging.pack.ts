import { definePack } from '#tool-kit';
import { messageTool } from './message.tool.ts';
import { sendFileTool } from './send-file.tool.ts';

export const messagingPack = definePack({
  name: 'messaging',
  host: 'subagent-supervisor',
  tools: [messageTool, sendFileTool],
});
