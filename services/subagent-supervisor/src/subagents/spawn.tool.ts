import { z } from 'zod';
import { Fault, refuse, type Result } from '#contracts';
import { defineTool, type ToolOutput } from '#tool-kit';
import { jsonOutput } from '../coordination/json-output.ts';
import { isOpen } from '../runs/run.decider.ts';
import type { Run } from '../runs/run.types.ts';
import { acceptedOutput, outcomeOutput, viewOf } from './child-presenter.ts';
import { noLoop } from './run-waiter.ts';
import type { Call } from './spawner.ts';
import type { SubagentUses } from './subagent-uses.ts';

const TIMEOUT_SECONDS_MAX = 3_600;
const WAIT_SECONDS = 300;
const RUN_SECONDS = 600;
const LISTED_CHARACTERS_MAX = 200;
/** Shared among the results of one wait. */
const WAITED_CHARACTERS_MAX = 60_000;

const input = z.strictObject({
  action: z
    .enum(['spawn', 'run', 'list', 'wait', 'cancel', 'steer'])
    .default('spawn')
    .describe('spawn returns at once; run blocks; steer restarts a subagent with a new message.'),
  task: z.string().optional().describe('For spawn and run: all that the subagent needs to know.'),
  mode: z.enum(['async', 'sync']).default('async').describe('sync is the same as the action run.'),
  label: z.string().max(200).optional(),
  model: z.string().max(200).optional(),
  id: z.string().optional().describe('For cancel, steer and wait: an id, a label, last or all.'),
  message: z.string().optional().describe('For steer: the new instructions.'),
  timeout: z
    .int()
    .min(1)
    .max(TIMEOUT_SECONDS_MAX)
    .optional()
    .describe(`In seconds: ${WAIT_SECONDS} for wait and ${RUN_SECONDS} for run, unless given.`),
});

type Action = (
  args: z.output<typeof input>,
  call: Call,
  uses: SubagentUses,
) => Promise<Result<ToolOutput>>;

function required(name: string, value: string | undefined, action: string): string {
  if (value?.trim()) return value;
  throw new Fault('invalid_arguments', `The action ${action} needs ${name}.`);
}

async function accepted(child: Run, { presence }: SubagentUses): Promise<Result<ToolOutput>> {
  const connected = await presence.isConnected(child.tenant, child.order.agent_id);
  return acceptedOutput(child, 'accepted', connected);
}

const run: Action = async ({ task, label, model, timeout = RUN_SECONDS }, call, uses) => {
  const assignment = {
    task: required('task', task, 'run'),
    label,
    model,
    blockMs: timeout * 1_000,
  };
  const child = await uses.spawner.spawn(call, assignment);
  return outcomeOutput(await uses.waiter.outcomeOf(call, child));
};

const spawn: Action = async (args, call, uses) => {
  if (args.mode === 'sync') return run(args, call, uses);
  const { label, model } = args;
  const task = required('task', args.task, 'spawn');
  return accepted(await uses.spawner.spawn(call, { task, label, model }), uses);
};

const list: Action = async (_args, { caller }, { spawner }) => {
  const subagents = (await spawner.list(caller)).map((child) =>
    viewOf(child, LISTED_CHARACTERS_MAX),
  );
  return jsonOutput({ count: subagents.length, subagents });
};

const wait: Action = async ({ id, timeout = WAIT_SECONDS }, call, { spawner, waiter }) => {
  const ids = (await spawner.select(call.caller, id || 'all')).map((child) => child.id).reverse();
  const share = Math.floor(WAITED_CHARACTERS_MAX / Math.max(ids.length, 1));
  const shownWhole = (children: Run[]): Run[] =>
    children.filter((child) => !isOpen(child) && (child.outcome?.result.length ?? 0) <= share);
  const { end, runs } = await waiter.collect(call, ids, timeout * 1_000, shownWhole);
  const subagents = runs.map((child) => viewOf(child, share));
  const view = { status: end === 'ended' ? 'completed' : end, count: runs.length, subagents };
  if (end !== 'no_loop') return jsonOutput(view);
  const error = noLoop(call.caller.context.agent_id).failure;
  return jsonOutput(view, { error, forLlm: `${error.message}\n${JSON.stringify(view)}` });
};

const cancel: Action = async ({ id }, call, { spawner }) => {
  const ids = await spawner.cancel(call, required('id', id, 'cancel'));
  if (ids.length > 0 || id === 'all') {
    return jsonOutput({ status: 'cancelled', count: ids.length, ids });
  }
  return refuse('tool_failed', 'No such subagent is running. The action list shows them.');
};

const steer: Action = async ({ id, message, task }, call, uses) => {
  const which = required('id', id, 'steer');
  if (which === 'all') return refuse('invalid_arguments', 'Steer one subagent at a time.');
  const instructions = required('message', message ?? task, 'steer');
  return accepted(await uses.spawner.steer(call, which, instructions), uses);
};

const ACTIONS = { spawn, run, list, wait, cancel, steer };

export const spawnTool = defineTool({
  name: 'spawn',
  description:
    'Start a subagent: a copy of you, in your workspace, that works on one task in a session of ' +
    'its own. Also lists, waits for, cancels and steers your subagents.',
  capability: 'async',
  groups: ['sessions'],
  aliases: ['sessions_spawn', 'Agent'],
  waits: true,
  resumable: true,
  timeoutMs: (TIMEOUT_SECONDS_MAX + 60) * 1_000,
  input,
  run: (args, call, uses: SubagentUses) => ACTIONS[args.action](args, call, uses),
});
