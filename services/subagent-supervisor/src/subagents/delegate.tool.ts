import { z } from 'zod';
import { defineTool } from '#tool-kit';
import { acceptedOutput, outcomeOutput } from './child-presenter.ts';
import type { SubagentUses } from './subagent-uses.ts';

const SYNC_SECONDS = 300;
const TIMEOUT_SECONDS_MAX = 600;

export const delegateTool = defineTool({
  name: 'delegate',
  description:
    'Hand a task to another agent that you are linked to. It works with its own tools and ' +
    'workspace, and the files that it makes are copied to yours.',
  capability: 'mutating',
  requires: 'links',
  waits: true,
  resumable: true,
  timeoutMs: (TIMEOUT_SECONDS_MAX + 60) * 1_000,
  input: z.strictObject({
    agent_key: z.string().min(1).max(255).describe("The other agent's id."),
    task: z.string().min(1).describe('All that the other agent needs to know.'),
    mode: z
      .enum(['async', 'sync'])
      .default('async')
      .describe('sync waits for the answer; with async it arrives later as a message.'),
    timeout: z
      .int()
      .min(1)
      .max(TIMEOUT_SECONDS_MAX)
      .optional()
      .describe(
        `In seconds: ${SYNC_SECONDS} for sync and ${TIMEOUT_SECONDS_MAX} for async, unless given.`,
      ),
  }),
  async run({ agent_key: to, task, mode, timeout }, call, uses: SubagentUses) {
    const blocks = mode === 'sync';
    const timeoutMs = (timeout ?? (blocks ? SYNC_SECONDS : TIMEOUT_SECONDS_MAX)) * 1_000;
    const run = await uses.delegator.delegate(call, { to, task, blocks, timeoutMs });
    if (blocks) return outcomeOutput(await uses.waiter.outcomeOf(call, run));
    return acceptedOutput(run, 'delegated', await uses.presence.isConnected(run.tenant, to));
  },
});
