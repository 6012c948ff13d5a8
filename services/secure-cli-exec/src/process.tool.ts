import { z } from 'zod';
import { sandboxFor } from '#config';
import { ok, refuse } from '#contracts';
import { isKeystroke } from '#shell-guard';
import { defineTool } from '#tool-kit';
import { presentList, presentNews } from './background/process-presenter.ts';
import type { ExecDeps } from './exec.tool.ts';

const WAIT_MS_MAX = 300_000;
const SLACK_MS = 30_000;

export const processTool = defineTool({
  name: 'process',
  description:
    'Manage the commands that exec started with background: true. list them; get the output ' +
    'that is new; write input to one; or stop one, with all that it started.',
  capability: 'mutating',
  groups: ['runtime'],
  timeoutMs: WAIT_MS_MAX + SLACK_MS,
  input: z.strictObject({
    action: z.enum(['list', 'output', 'write', 'stop']),
    process_id: z.string().optional().describe('From exec. Needed for all but list.'),
    input: z
      .string()
      .optional()
      .describe('For write. End a line with \\n. \\u0004 alone ends the input.'),
    wait_ms: z
      .int()
      .min(0)
      .optional()
      .describe('For output and write: how long to wait for output, if there is none yet.'),
  }),
  async run({ action, process_id: id, input, wait_ms: waitMs }, context, { sandboxes }: ExecDeps) {
    const { snapshot, caller, signal } = context;
    const { processes } = sandboxes.of(context);
    if (action === 'list') return ok(presentList([...processes.values()]));
    if (!id) return refuse('invalid_arguments', `${action} needs a process_id.`);
    const process = processes.get(id);
    if (!process) {
      const advice = 'The action list shows those that there are.';
      return refuse('tool_failed', `This workspace has no process ${id}. ${advice}`);
    }

    if (action === 'stop' && !process.end) await process.stop('it was stopped on request');
    if (action === 'write') {
      if (input === undefined) return refuse('invalid_arguments', 'write needs input.');
      // Only a subagent's own commands are kept from steering the heartbeat.
      if (caller.subagent && !process.bySubagent) {
        return refuse('denied', 'A subagent can write only to a process that a subagent started.');
      }
      // Input to a shell was judged as whole commands, so the next must not continue it.
      const isOpen = process.isShell && !isKeystroke(input) && !input.endsWith('\n');
      process.write(isOpen ? `${input}\n` : input);
      if (waitMs === undefined) {
        const forLlm = `Written to ${id}. The action output shows what follows.`;
        return ok({ forLlm, structured: { process_id: id, running: true } });
      }
    }
    await process.news(Math.min(waitMs ?? 0, WAIT_MS_MAX), signal);
    // Output that nobody will get must not count as read.
    signal.throwIfAborted();
    await process.job?.hosts.record(context);
    return ok(presentNews(process, sandboxFor(snapshot, caller.context.agent_id)));
  },
});
