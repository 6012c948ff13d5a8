import type { Clock } from '#concurrency';
import { definePack } from '#tool-kit';
import { datetimeTool } from './datetime.tool.ts';
import { waitTool } from './wait.tool.ts';

export const timePack = definePack<{ clock: Clock }>({
  name: 'time',
  host: 'tool-gateway',
  tools: [datetimeTool, waitTool],
});
