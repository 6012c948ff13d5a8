import { definePack } from '#tool-kit';
import type { CronActions } from './cron/cron-actions.ts';
import { cronTool } from './cron/cron.tool.ts';
import type { HeartbeatActions } from './heartbeat/heartbeat-actions.ts';
import { heartbeatTool } from './heartbeat/heartbeat.tool.ts';

export const schedulesPack = definePack<{ cron: CronActions; heartbeat: HeartbeatActions }>({
  name: 'schedules',
  host: 'subagent-supervisor',
  tools: [cronTool, heartbeatTool],
});
