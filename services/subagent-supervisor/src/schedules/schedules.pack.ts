import { definePack } from '#tool-kit';
import type { CronDesk } from './cron/cron-desk.ts';
import { cronTool } from './cron/cron.tool.ts';
import type { HeartbeatDesk } from './heartbeat/heartbeat-desk.ts';
import { heartbeatTool } from './heartbeat/heartbeat.tool.ts';

export const schedulesPack = definePack<{ cron: CronDesk; heartbeat: HeartbeatDesk }>({
  name: 'schedules',
  host: 'subagent-supervisor',
  tools: [cronTool, heartbeatTool],
});
