import { type Command, Option } from 'commander';
import type { CreatedKey, KeyInfo } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { print, printJson, printTable } from '../support/output.ts';
import { readPages } from '../support/pages.ts';
import { futureTime } from '../support/time-option.ts';

const routeOf = (api: Api): string => path`/v1/admin/tenants/${api.tenant}/keys`;

export function registerKeys(program: Command): void {
  const keys = program.command('keys').description("create, list and revoke a tenant's keys");
  const kind = new Option('--kind <kind>', 'what it may do').choices([
    'agent',
    'approver',
    'admin',
    'viewer',
  ]);
  clientCommand(keys, 'create <name>', 'create a key, which is shown only once')
    .addOption(kind.default('agent'))
    .option('--agent <id...>', 'limit it to these agents')
    .option('--user <id>', 'let it act only for this user')
    .option('--expires <when>', 'a span such as 90d, or a date', futureTime)
    .action(create);
  clientCommand(keys, 'list', 'list keys, revoked ones too').action(list);
  clientCommand(keys, 'revoke <id>', 'revoke a key').action(revoke);
}

async function create(
  name: string,
  options: ClientOptions & { kind: string; agent?: string[]; user?: string; expires?: string },
): Promise<void> {
  const api = await Api.connect(options);
  const { kind, agent: agent_ids, user: user_id, expires: expires_at } = options;
  const body = { name, kind, agent_ids, user_id, expires_at };
  const created = await api.request<CreatedKey>('POST', routeOf(api), { body });
  if (options.json) return printJson(created);
  console.error(`Created ${created.info.id}. Store the key now: it is not shown again.`);
  print(created.key);
}

async function list(options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const keys = await readPages<KeyInfo>(api, routeOf(api));
  if (options.json) return printJson(keys);
  const rows = keys.map((key) => [
    key.id,
    key.name,
    key.kind,
    key.agent_ids.join(', ') || 'all',
    key.user_id || 'any',
    key.created_at,
    key.last_used_at || '-',
    key.expires_at || '-',
    key.revoked_at || '-',
  ]);
  const titles = ['ID', 'NAME', 'KIND', 'AGENTS', 'USER', 'CREATED', 'USED', 'EXPIRES', 'REVOKED'];
  printTable(titles, rows, 'There are no keys.');
}

async function revoke(id: string, options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const key = await api.request<KeyInfo>('DELETE', routeOf(api) + path`/${id}`);
  if (options.json) return printJson(key);
  print(`Revoked ${key.id} (${key.name}).`);
}
