import type { Command } from 'commander';
import type { Context, ToolCall, ToolplaneClient } from '#client';
import { type CallResult, isJsonObject, parseExactJson } from '#contracts';
import { Api, clientCommand } from '../support/api.ts';
import { type CallerOptions, splitPair, withCallerOptions } from '../support/caller-options.ts';
import { print, printJson, printTable } from '../support/output.ts';

interface CallOptions extends CallerOptions {
  agent: string;
  callId?: string;
}

const ARGUMENTS_HELP = 'name=value pairs, or one JSON object';

const callerCommand = (program: Command, usage: string, description: string): Command =>
  withCallerOptions(
    clientCommand(program, usage, description).option('--agent <id>', 'the agent', 'default'),
  );

const pairs = (words: string[]): Record<string, string> => Object.fromEntries(words.map(splitPair));

/** Values stay text: the gateway converts them to what the tool's schema wants. */
function callOf(tool: string, words: string[]): ToolCall {
  const [first = ''] = words;
  if (words.length !== 1 || !first.trimStart().startsWith('{')) return { tool, args: pairs(words) };
  try {
    const args: unknown = parseExactJson(first);
    if (isJsonObject(args)) return { tool, args };
  } catch {
    // Reported below, like any other wrong form.
  }
  throw new Error(`The arguments are not valid JSON. Give ${ARGUMENTS_HELP}.`);
}

async function asCaller<Value>(
  options: CallOptions,
  work: (client: ToolplaneClient, context: Context) => Promise<Value>,
): Promise<Value> {
  const { url, key, tenant } = await Api.connect(options);
  const client = await (
    await import('#client')
  ).connect({ url, key, tenant, retry: { attemptsMax: 2 } });
  const { agent, user, session, context = [] } = options;
  const named = { agent_id: agent, user_id: user, session_key: session };
  return work(client, { ...named, ...pairs(context) }).finally(() => client.close());
}

function printResult(result: CallResult, json = false): void {
  if (result.is_error) process.exitCode = 1;
  if (json) return printJson(result);
  print(result.for_llm);
  if (result.approval) print(`Approve it with: toolplane approvals approve ${result.call_id}`);
}

async function listTools(options: CallOptions): Promise<void> {
  const tools = await asCaller(options, (client, context) => client.listTools(context));
  if (options.json) return printJson({ tools });
  const rows = tools.map(({ name, capability, description }) => [
    name,
    capability,
    description.split(/(?<=\.)\s/)[0] ?? '',
  ]);
  printTable(['TOOL', 'CAPABILITY', 'DESCRIPTION'], rows, 'This agent has no tools.');
}

async function call(tool: string, words: string[], options: CallOptions): Promise<void> {
  const request = { ...callOf(tool, words), call_id: options.callId };
  printResult(
    await asCaller(options, (client, context) => client.call(request, context)),
    options.json,
  );
}

async function check(tool: string, words: string[], options: CallOptions): Promise<void> {
  const decision = await asCaller(options, (client, context) =>
    client.check(callOf(tool, words), context),
  );
  if (decision.verdict === 'deny') process.exitCode = 1;
  if (options.json) return printJson(decision);
  print(`${decision.verdict}: ${decision.reason}\n`);
  const rows = decision.steps.map(({ step, effect, detail }) => [step, effect, detail]);
  printTable(['STEP', 'EFFECT', 'DETAIL'], rows, '');
}

export function registerCall(program: Command): void {
  callerCommand(program, 'tools', 'list the tools that an agent may use').action(listTools);
  callerCommand(program, 'call <tool> [arguments...]', `call a tool, with ${ARGUMENTS_HELP}`)
    .option('--call-id <id>', 'sending an id again gives its first outcome')
    .action(call);
  callerCommand(
    program,
    'check <tool> [arguments...]',
    'say what policy would do with a call',
  ).action(check);
}
