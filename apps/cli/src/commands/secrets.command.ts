import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { RekeyReport, Resource } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { print, printJson, printTable } from '../support/output.ts';
import { readPages } from '../support/pages.ts';

const routeOf = (api: Api): string => path`/v1/admin/tenants/${api.tenant}/secrets`;

export function registerSecrets(program: Command): void {
  const secrets = program.command('secrets').description("manage a tenant's write-only secrets");
  clientCommand(secrets, 'list', 'list their names').action(list);
  clientCommand(secrets, 'set <name>', 'set one from standard input')
    .option('--if-absent', 'refuse if it is set already')
    .action(set);
  clientCommand(secrets, 'remove <name>', 'remove one').action(remove);
  clientCommand(secrets, 'rekey', 'seal every secret under the newest encryption key').action(
    rekey,
  );
}

async function list(options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const names = (await readPages<Resource>(api, routeOf(api))).map(({ name }) => name);
  if (options.json) return printJson(names);
  print(names.join('\n') || 'There are no secrets.');
}

/** Not from an argument, which would stay in the shell's history and show in the process list. */
async function set(name: string, options: ClientOptions & { ifAbsent?: boolean }): Promise<void> {
  const api = await Api.connect(options);
  if (process.stdin.isTTY) console.error('Paste the value, then press Enter and Ctrl-D.');
  const value = (await text(process.stdin)).replace(/\r?\n$/, '');
  const headers = options.ifAbsent ? { 'if-none-match': '*' } : undefined;
  const reply = await api.request('PUT', routeOf(api) + path`/${name}`, {
    body: { value },
    headers,
  });
  if (options.json) return printJson(reply);
  print(`Set ${name}.`);
}

async function remove(name: string, options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const reply = await api.request('DELETE', routeOf(api) + path`/${name}`);
  if (options.json) return printJson(reply);
  print(`Removed ${name}.`);
}

async function rekey(options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const report = await api.request<RekeyReport>('POST', '/v1/admin/rekey');
  const older = report.keys.slice(1);
  if (older.some(({ values }) => values > 0)) process.exitCode = 1;
  if (options.json) return printJson(report);
  print(`Sealed ${report.resealed} values again.`);
  const rows = report.keys.map(({ key_id, values }, index) => [
    key_id,
    values,
    stateOf(index, values),
  ]);
  printTable(['KEY', 'VALUES', 'STATE'], rows, '');
  if (older.length === 0)
    print('To change keys, put a new one first in TOOLPLANE_ENCRYPTION_KEYS.');
}

function stateOf(position: number, values: number): string {
  if (position === 0) return 'newest';
  if (values === 0) return 'unused: remove it from TOOLPLANE_ENCRYPTION_KEYS';
  return 'in use: give every policy replica the same list of keys, and rekey again';
}
