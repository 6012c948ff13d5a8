import { definePack } from '#tool-kit';
import { sessionStatusTool } from './session-status.tool.ts';
import { sessionsHistoryTool } from './sessions-history.tool.ts';
import { sessionsListTool } from './sessions-list.tool.ts';
import { sessionsSendTool } from './sessions-send.tool.ts';

export const sessionsPack = definePack({
  name: 'sessions',
  host: 'subagent-supervisor',
  tools: [sessionsListTool, sessionsHistoryTool, sessionsSendTool, sessionStatusTool],
});
