import { defineTool } from '#tool-kit';
import { jsonOutput } from '../../coordination/json-output.ts';
import { heartbeatArguments } from './heartbeat-arguments.ts';
import type { HeartbeatActions } from './heartbeat-actions.ts';

export const heartbeatTool = defineTool({
  name: 'heartbeat',
  description:
    'Set up a periodic check-in, at which you go through your checklist and tell the user any news. ' +
    'set changes only what it names. test runs one check-in now.',
  capability: 'mutating',
  groups: ['automation'],
  input: heartbeatArguments,
  async run(args, call, { heartbeat }: { heartbeat: HeartbeatActions }) {
    return jsonOutput(await heartbeat.answer(args, call));
  },
});
