import type { Command } from 'commander';
import type { CancelledRuns, RunRecord } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { wholeNumber } from '../support/options.ts';
import { print, printJson, printTable } from '../support/output.ts';
import { LISTED_MAX, readPages } from '../support/pages.ts';

interface ListOptions extends ClientOptions {
  agent?: string;
  state?: string;
  kind?: string;
  session?: string;
  limit: number;
}

async function list(options: ListOptions): Promise<void> {
  const api = await Api.connect(options);
  const { agent: agent_id, state, kind, session: session_key, limit } = options;
  const route = path`/v1/admin/tenants/${api.tenant}/runs`;
  const runs = await readPages<RunRecord>(
    api,
    route,
    { agent_id, state, kind, session_key },
    limit,
  );
  if (options.json) return printJson(runs);
  const rows = runs.map((run) => [
    run.run_id,
    run.kind,
    run.agent_id,
    run.state,
    run.queued_at,
    run.label,
  ]);
  printTable(['RUN', 'KIND', 'AGENT', 'STATE', 'QUEUED', 'LABEL'], rows, 'There are no runs.');
}

async function show(id: string, options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const run = await api.request<RunRecord>('GET', path`/v1/admin/tenants/${api.tenant}/runs/${id}`);
  if (options.json) return printJson(run);
  const { media, ...fields } = run;
  for (const [name, value] of Object.entries(fields)) if (value) print(`${name}: ${value}`);
  for (const file of media) print(`file: ${file.path}`);
}

async function cancel(id: string, options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const route = path`/v1/admin/tenants/${api.tenant}/runs/${id}/cancel`;
  const cancelled = await api.request<CancelledRuns>('POST', route);
  if (options.json) return printJson(cancelled);
  print(
    cancelled.run_ids.map((ended) => `Cancelled ${ended}.`).join('\n') || 'It had already ended.',
  );
}

export function registerRuns(program: Command): void {
  const runs = program.command('runs').description('list, show and cancel agent runs');
  clientCommand(runs, 'list', 'list runs, newest first', { isDefault: true })
    .option('--agent <id>', "only this agent's")
    .option('--state <state>', 'queued, running, completed, failed or cancelled')
    .option('--kind <kind>', 'such as subagent, delegate, cron or team')
    .option('--session <key>', 'those in this session, and those started from it')
    .option('--limit <count>', 'how many to list', wholeNumber(LISTED_MAX), 50)
    .action(list);
  clientCommand(runs, 'show <id>', 'show a run, with its message and its result').action(show);
  clientCommand(runs, 'cancel <id>', 'cancel a run and its descendants').action(cancel);
}
