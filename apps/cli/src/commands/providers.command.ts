import type { Command } from 'commander';
import type { ProvidersReport, ProviderStatus } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { printJson, printTable } from '../support/output.ts';

type Options = ClientOptions & { agent?: string; test?: boolean };

export function registerProviders(program: Command): void {
  clientCommand(program, 'providers [name...]', "show each tool's providers, and test them")
    .option('--agent <id>', "apply this agent's settings")
    .option('--test', 'contact each provider that is set up; nothing is generated')
    .action(run);
}

async function run(names: string[], options: Options): Promise<void> {
  const statuses = await load(names, options);
  if (statuses.some(({ state }) => state === 'failed')) process.exitCode = 1;
  if (options.json) return printJson(statuses);
  const rows = statuses.map(({ tool, provider, model, state, detail, base_url, latency_ms }) => [
    tool,
    provider,
    model || '-',
    latency_ms === undefined ? state : `${state} (${latency_ms} ms)`,
    detail || base_url,
  ]);
  printTable(['TOOL', 'PROVIDER', 'MODEL', 'STATE', 'DETAIL'], rows, 'There are no providers.');
}

async function load(names: string[], options: Options): Promise<ProviderStatus[]> {
  const api = await Api.connect(options);
  const route = path`/v1/admin/tenants/${api.tenant}/provider-status`;
  const query = { agent_id: options.agent };
  const { providers } = await api.request<ProvidersReport>('GET', route, { query });
  const known = [...new Set(providers.map(({ provider }) => provider))].toSorted();
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new Error(`There is no provider ${unknown}. There are: ${known.join(', ')}.`);
  }
  const chosen = names.length > 0 ? names : known;
  if (!options.test) return providers.filter(({ provider }) => chosen.includes(provider));
  const body = { ...query, providers: chosen };
  return (await api.request<ProvidersReport>('POST', `${route}/test`, { body })).providers;
}
