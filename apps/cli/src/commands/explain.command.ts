import type { Command } from 'commander';
import type { ExplainedStep, Explanation, ToolExplanation } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { print, printJson, printTable } from '../support/output.ts';

interface ExplainOptions extends ClientOptions {
  provider?: string;
  group?: string;
  channel?: string;
  user?: string;
}

export function registerExplain(program: Command): void {
  clientCommand(program, 'explain <agent> [tool]', 'show what keeps or removes each tool')
    .option('--provider <name>', "as if the agent's model came from this provider")
    .option('--group <id>', 'as if in this group')
    .option('--channel <name>', 'as if on this channel')
    .option('--user <id>', 'as if for this user')
    .action(explain);
}

async function explain(
  agent: string,
  tool: string | undefined,
  options: ExplainOptions,
): Promise<void> {
  const api = await Api.connect(options);
  const { provider, group: group_id, channel, user: user_id } = options;
  const route = path`/v1/admin/tenants/${api.tenant}/agents/${agent}/explain`;
  const query = { tool, provider, group_id, channel, user_id };
  const explanation = await api.request<Explanation>('GET', route, { query });
  if (options.json) return printJson(explanation);
  if (tool !== undefined) return explanation.items.forEach(printSteps);
  const rows = explanation.items.map(({ tool: name, available, decisive }) => [
    name,
    available ? 'kept' : 'removed',
    decisive.step,
    placeOf(decisive),
    decisive.detail,
  ]);
  printTable(['TOOL', 'RESULT', 'STEP', 'WHERE', 'WHY'], rows, 'There are no tools.');
}

function printSteps({ tool, available, decisive, steps }: ToolExplanation): void {
  print(`${tool} is ${available ? 'kept' : 'removed'}: ${decisive.detail}`);
  if (steps.length === 0) return;
  const rows = steps.map((step) => [step.step, step.effect, placeOf(step), step.detail]);
  print('');
  printTable(['STEP', 'EFFECT', 'WHERE', 'WHY'], rows, '');
}

const placeOf = ({ origin, path: key }: ExplainedStep): string => origin || key || '-';
