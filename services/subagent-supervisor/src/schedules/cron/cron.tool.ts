import { defineTool } from '#tool-kit';
import { jsonOutput } from '../../coordination/json-output.ts';
import { cronArguments } from './cron-arguments.ts';
import type { CronActions } from './cron-actions.ts';

export const cronTool = defineTool({
  name: 'cron',
  description:
    'Schedule messages to yourself: once, at an interval, or by a cron expression. ' +
    'Each starts a turn, whose answer goes to the chat where the job was made, unless it is just NO_REPLY. ' +
    'Get the present time from datetime first.',
  capability: 'mutating',
  groups: ['automation'],
  input: cronArguments,
  async run(args, call, { cron }: { cron: CronActions }) {
    return jsonOutput(await cron.answer(args, call));
  },
});
