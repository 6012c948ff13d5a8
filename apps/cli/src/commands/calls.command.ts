import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import {
  type CallDetail,
  type CallDiff,
  type CallSummary,
  type CancelledCalls,
  stringifyJson,
} from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { wholeNumber } from '../support/options.ts';
import { print, printChanges, printJson, printTable } from '../support/output.ts';
import { readPages } from '../support/pages.ts';
import { pastTime } from '../support/time-option.ts';

const TAIL_POLL_MS = 500;
/** A call's id is made a moment before its record is committed. */
const TAIL_OVERLAP_MS = 5_000;
const TAIL_CALLS_PER_POLL_MAX = 5_000;
const TAIL_FOLLOWED_MAX = 100;

interface ListOptions extends ClientOptions {
  agent?: string;
  tool?: string;
  outcome?: string;
  state?: string;
  since?: string;
  limit?: number;
}

const routeOf = (api: Api): string => path`/v1/admin/tenants/${api.tenant}/calls`;

const queryOf = ({
  agent,
  tool,
  outcome,
  state,
  since,
}: ListOptions): Record<string, string | undefined> => ({
  agent_id: agent,
  tool,
  outcome,
  state,
  since,
});

const COLUMNS = ['STARTED', 'AGENT', 'TOOL', 'OUTCOME', 'TOOK', 'CALL ID', 'RECORD ID'];

const rowOf = (call: CallSummary): string[] => [
  call.started_at,
  call.agent_id,
  call.tool,
  call.outcome || call.state,
  call.state === 'finished' ? `${call.duration_ms} ms` : '',
  call.call_id,
  call.record_id,
];

async function list(options: ListOptions): Promise<void> {
  const api = await Api.connect(options);
  const calls = await readPages<CallSummary>(api, routeOf(api), queryOf(options), options.limit);
  if (options.json) return printJson(calls);
  printTable(COLUMNS, calls.map(rowOf), 'No calls.');
}

const fetchCall = (api: Api, id: string): Promise<CallDetail> =>
  api.request('GET', routeOf(api) + path`/${id}`);

async function show(id: string, options: ClientOptions): Promise<void> {
  const detail = await fetchCall(await Api.connect(options), id);
  if (options.json) return printJson(detail);
  const { call, context, args, steps, result, events, asked_by } = detail;
  print(
    `${call.tool} by ${call.agent_id}${context?.user_id ? ` for ${context.user_id}` : ''}: ${call.outcome || call.state}`,
  );
  if (asked_by) print(`Asked by ${asked_by}`);
  if (call.script_call_id) print(`Made by the script ${call.script_call_id}`);
  print(`\nArguments\n${args === undefined ? '(erased)' : stringifyJson(args, 2)}`);
  print(`\nResult\n${result.for_llm}\n`);
  if (detail.inner_calls?.length) {
    printTable(COLUMNS, detail.inner_calls.map(rowOf), '');
    print('');
  }
  if (detail.changes?.count) {
    print('Files');
    printChanges(detail.changes);
    print('');
  }
  const judged = steps.map(({ step, effect, detail: why }) => [step, effect, why]);
  printTable(
    ['STEP', 'EFFECT', `DETAIL (REVISION ${detail.revision})`],
    judged,
    detail.verdict
      ? `The verdict was ${detail.verdict}. Its steps are erased.`
      : 'It was not judged.',
  );
  print('');
  printTable(
    ['AT', 'EVENT'],
    events.map(({ at, type }) => [at, type]),
    '',
  );
  if (detail.trace_id) print(`\nTrace ${detail.trace_id}`);
}

async function diff(id: string, options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const found = await api.request<CallDiff>('GET', routeOf(api) + path`/${id}/diff`);
  if (options.json) return printJson(found);
  print(found.diff.replace(/\n$/, '') || 'No file was changed.');
  if (found.truncated) print('Some files are left out, to keep this short.');
}

async function tail(options: ListOptions): Promise<never> {
  const api = await Api.connect(options);
  const shown = new Map<string, CallSummary>();
  const showIfNew = (call: CallSummary): void => {
    if (shown.get(call.record_id)?.state === call.state) return;
    shown.set(call.record_id, call);
    if (options.json) console.log(stringifyJson(call));
    else
      print(
        rowOf(call)
          .join('  ')
          .replace(/[\n\t]/g, ' '),
      );
  };
  for (let sinceMs = Date.now() - TAIL_OVERLAP_MS; ; await sleep(TAIL_POLL_MS)) {
    const since = new Date(sinceMs).toISOString();
    sinceMs = Date.now() - TAIL_OVERLAP_MS;
    const recent = await readPages<CallSummary>(
      api,
      routeOf(api),
      queryOf({ ...options, since }),
      TAIL_CALLS_PER_POLL_MAX,
    );
    recent.reverse().forEach(showIfNew);
    const older = [...shown.values()].filter((call) => call.started_at < since);
    for (const call of older) if (call.state === 'finished') shown.delete(call.record_id);
    for (const call of older
      .filter(({ state }) => state !== 'finished')
      .slice(0, TAIL_FOLLOWED_MAX)) {
      showIfNew((await fetchCall(api, call.record_id)).call);
    }
  }
}

async function cancel(callId: string | undefined, options: ListOptions): Promise<void> {
  if (!callId === !options.agent) throw new Error('Name either a call id or --agent.');
  const api = await Api.connect(options);
  const body = { call_id: callId, agent_id: options.agent };
  const cancelled = await api.request<CancelledCalls>('POST', `${routeOf(api)}/cancel`, { body });
  if (options.json) return printJson(cancelled);
  print(
    cancelled.call_ids.map((id) => `Cancelled ${id}`).join('\n') || 'Nothing was running or held.',
  );
}

const filtered = (command: Command): Command =>
  command
    .option('--agent <id>', "only this agent's")
    .option('--tool <name>', "only this tool's")
    .option('--outcome <code>', 'ok, error, or one error code');

export function registerCalls(program: Command): void {
  const calls = program.command('calls').description('read the journal, and cancel calls');
  filtered(clientCommand(calls, 'list', 'list calls and refusals, newest first'))
    .option('--state <state>', 'running, awaiting_approval, awaiting_input or finished')
    .option('--since <time>', 'a span such as 7d, or a date', pastTime)
    .option('--limit <count>', 'how many', wholeNumber(100_000), 50)
    .action(list);
  clientCommand(calls, 'show <id>', 'show one call, by its call id or record id').action(show);
  clientCommand(calls, 'diff <id>', 'show what one call changed in files, scrubbed').action(diff);
  filtered(clientCommand(calls, 'tail', 'follow calls as they happen')).action(tail);
  clientCommand(calls, 'cancel [call_id]', "end one call, or all of an agent's")
    .option('--agent <id>', 'every running or held call of this agent')
    .action(cancel);
}
