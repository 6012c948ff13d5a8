import type { Command } from 'commander';
import type { EffectiveSettingsList } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { printWarnings } from '../support/change-report.ts';
import { print, printJson, printTable } from '../support/output.ts';

interface TierOptions extends ClientOptions {
  agent?: string;
  platform?: boolean;
}

export function registerSettings(program: Command): void {
  const settings = program.command('settings').description("show, set and reset tools' settings");
  const forTier = (command: Command): Command =>
    command
      .option('--agent <id>', "an agent's own, not the tenant's")
      .option('--platform', "the platform's, not the tenant's");
  clientCommand(settings, 'show [tool]', 'show the settings in force, and their tier')
    .option('--agent <id>', 'as this agent gets them')
    .action(show);
  forTier(clientCommand(settings, 'set <tool> <json>', "replace a tool's settings")).action(set);
  forTier(clientCommand(settings, 'reset <tool>', 'fall back to the next tier')).action(reset);
}

function routeOf(api: Api, tool: string, { agent, platform, tenant }: TierOptions): string {
  if (platform && (agent ?? tenant) !== undefined) {
    throw new Error('--platform goes with neither --agent nor --tenant.');
  }
  if (platform) return path`/v1/admin/platform/settings/${tool}`;
  if (agent === undefined) return path`/v1/admin/tenants/${api.tenant}/settings/${tool}`;
  return path`/v1/admin/tenants/${api.tenant}/agents/${agent}/settings/${tool}`;
}

async function show(tool: string | undefined, options: TierOptions): Promise<void> {
  const api = await Api.connect(options);
  const route = path`/v1/admin/tenants/${api.tenant}/effective-settings`;
  const query = { agent_id: options.agent };
  const { items } = await api.request<EffectiveSettingsList>('GET', route, { query });
  const chosen = items.filter((item) => item.tool === (tool ?? item.tool));
  if (chosen.length === 0) {
    throw new Error(
      `${tool} takes no settings. These do: ${items.map((item) => item.tool).join(', ')}.`,
    );
  }
  if (options.json) return printJson(chosen);
  const rows = chosen.map((item) => [item.tool, item.tier, JSON.stringify(item.value)]);
  printTable(['TOOL', 'TIER', 'VALUE'], rows, '');
}

async function set(tool: string, json: string, options: TierOptions): Promise<void> {
  const api = await Api.connect(options);
  const headers = { 'content-type': 'application/json', 'if-match': '*' };
  const response = await api.fetch(routeOf(api, tool, options), {
    method: 'PUT',
    body: json,
    headers,
  });
  const written = (await response.json()) as { revision: number; warnings: string[] };
  if (options.json) return printJson(written);
  printWarnings(written.warnings);
  print(`Set the settings of ${tool}. The revision is ${written.revision}.`);
}

async function reset(tool: string, options: TierOptions): Promise<void> {
  const api = await Api.connect(options);
  const reply = await api.request('DELETE', routeOf(api, tool, options));
  if (options.json) return printJson(reply);
  print(`${tool} now takes its settings from the next tier.`);
}
