import type { Command } from 'commander';
import { type CallDetail, type CallResult, stringifyJson } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { wholeNumber } from '../support/options.ts';
import { print, printJson } from '../support/output.ts';
import { readPages } from '../support/pages.ts';

const routeOf = (api: Api): string => path`/v1/admin/tenants/${api.tenant}/approvals`;

async function list(options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const held = await readPages<CallDetail>(api, routeOf(api));
  if (options.json) return printJson(held);
  const entries = held.map(({ call, args, asked_by, result: { approval } }) =>
    [
      `${JSON.stringify(call.call_id).slice(1, -1)}  ${call.tool} by ${call.agent_id}, until ${approval?.expires_at}`,
      ...(asked_by ? [`  Asked by ${asked_by}`] : []),
      `  ${approval?.reason.replace(/\s+/g, ' ')}`,
      `  ${stringifyJson(args)}`,
    ].join('\n'),
  );
  print(entries.join('\n\n') || 'No call is waiting.');
}

async function rule(
  verb: string,
  callId: string,
  options: ClientOptions,
  body: object,
): Promise<CallResult> {
  const api = await Api.connect(options);
  const result = await api.request<CallResult>('POST', routeOf(api) + path`/${callId}/${verb}`, {
    body,
  });
  if (options.json) printJson(result);
  else print(result.ruling?.took_effect === false ? result.ruling.message : result.for_llm);
  return result;
}

export function registerApprovals(program: Command): void {
  const approvals = program
    .command('approvals')
    .description('rule on calls that wait for a person');
  clientCommand(approvals, 'list', 'list held calls with their arguments').action(list);
  clientCommand(approvals, 'approve <call_id>', 'run a held call')
    .option('--wait <seconds>', 'how long to wait for its result', wholeNumber(60), 2)
    .action(async (callId: string, options: ClientOptions & { wait: number }) => {
      const result = await rule('approve', callId, options, { wait_ms: options.wait * 1000 });
      // A tool's own failure is the agent's news. A denial means that approving did nothing.
      if (result.error?.code === 'denied') process.exitCode = 1;
    });
  clientCommand(approvals, 'reject <call_id>', 'end a held call as denied')
    .option('--reason <text>', 'told to the model')
    .action(async (callId: string, options: ClientOptions & { reason?: string }) => {
      await rule('reject', callId, options, { reason: options.reason });
    });
}
