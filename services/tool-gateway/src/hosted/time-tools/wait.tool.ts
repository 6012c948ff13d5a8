import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { agentOf } from '#config';
import { ok, refuse } from '#contracts';
import { defineTool } from '#tool-kit';

const WAIT_MS_MIN = 100;
const WAIT_MS_MAX = 300_000;

export const waitTool = defineTool({
  name: 'wait',
  description: 'Pause before the next step, for example while something else finishes.',
  capability: 'read-only',
  groups: ['runtime'],
  waits: true,
  timeoutMs: WAIT_MS_MAX + 10_000,
  input: z.strictObject({
    timeMs: z.int().min(WAIT_MS_MIN).max(WAIT_MS_MAX).describe('How long, in milliseconds.'),
    reason: z.string().optional().describe('What you are waiting for.'),
  }),
  async run({ timeMs }, { caller, snapshot, signal }) {
    const { min_ms = WAIT_MS_MIN, max_ms = WAIT_MS_MAX } = {
      ...snapshot.platform.tools.wait,
      ...snapshot.config.tools.wait,
      ...agentOf(snapshot, caller.context.agent_id)?.tools.wait,
    };
    if (timeMs < min_ms || timeMs > max_ms) {
      return refuse('invalid_arguments', `timeMs must be from ${min_ms} to ${max_ms} here.`);
    }
    await sleep(timeMs, undefined, { signal });
    return ok({ forLlm: `Waited ${timeMs} ms.`, silent: true });
  },
});
