import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { CallContext, CallDetail, CheckpointPage, Restoration } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { wholeNumber } from '../support/options.ts';
import { print, printChanges, printJson, printTable } from '../support/output.ts';

const NAMED_FILES_MAX = 3;

type Owner = Pick<CallContext, 'agent_id' | 'user_id'>;

interface UndoOptions extends ClientOptions {
  agent?: string;
  user?: string;
  dryRun?: boolean;
}

const ask = <Reply>(api: Api, operation: string, body: object): Promise<Reply> =>
  api.request('POST', `/v1/workspace/${operation}`, {
    body,
    headers: { 'toolplane-tenant': api.tenant },
  });

/** The journal knows a call's workspace. An upload's must be named. */
async function locate(
  api: Api,
  id: string,
  { agent, user }: UndoOptions,
): Promise<{ context: Owner; before_call_id: string }> {
  if (agent) return { context: { agent_id: agent, user_id: user ?? '' }, before_call_id: id };
  if (user !== undefined) throw new Error('--user goes with --agent.');
  const { call, context } = await api.request<CallDetail>(
    'GET',
    path`/v1/admin/tenants/${api.tenant}/calls/${id}`,
  );
  if (!context) throw new Error("This call's data has been erased, and its checkpoint with it.");
  return {
    context: { agent_id: context.agent_id, user_id: context.user_id },
    before_call_id: call.call_id,
  };
}

async function undo(id: string, options: UndoOptions): Promise<void> {
  const api = await Api.connect(options);
  const request = {
    ...(await locate(api, id, options)),
    dry_run: options.dryRun,
    call_id: randomUUID(),
  };
  let restoration: Restoration;
  do restoration = await ask(api, 'restore', request);
  while (restoration.state !== 'finished');
  if (options.json) return printJson(restoration);
  const { changes, not_covered, summary, call_id } = restoration;
  printChanges(changes);
  for (const { path: left, reason } of not_covered) print(`not covered  ${left}: ${reason}`);
  print(summary);
  if (call_id) print(`To take this back: toolplane undo ${call_id}`);
}

async function list(agent: string, options: UndoOptions & { limit: number }): Promise<void> {
  const api = await Api.connect(options);
  const context = { agent_id: agent, user_id: options.user };
  const items: CheckpointPage['items'] = [];
  let page_token = '';
  do {
    const page = await ask<CheckpointPage>(api, 'checkpoints', { context, page_token });
    items.push(...page.items.slice(0, options.limit - items.length));
    page_token = page.next_page_token;
  } while (page_token && items.length < options.limit);
  if (options.json) return printJson(items);
  const rows = items.map(
    ({ taken_at, tool, call_id, changes: { files, count } = { files: [], count: 0 } }) => {
      const named = files
        .slice(0, NAMED_FILES_MAX)
        .map((file) => file.path)
        .join(', ');
      return [
        taken_at,
        tool,
        call_id,
        count > NAMED_FILES_MAX ? `${named} and ${count - NAMED_FILES_MAX} more` : named,
      ];
    },
  );
  printTable(['TAKEN', 'BEFORE', 'CALL ID', 'CHANGED'], rows, 'No checkpoints.');
}

export function registerUndo(program: Command): void {
  clientCommand(program, 'checkpoints <agent>', "list a workspace's checkpoints, newest first")
    .option('--user <id>', 'the user, whose workspace it is')
    .option('--limit <count>', 'how many', wholeNumber(10_000), 50)
    .action(list);
  clientCommand(
    program,
    'undo <call_id>',
    "put a workspace's files back as they were before a call",
  )
    .option('--dry-run', 'only say what would change')
    .option('--agent <id>', 'for an upload, which the journal does not know: the agent')
    .option('--user <id>', 'and its user')
    .action(undo);
}
