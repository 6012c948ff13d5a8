import type { Command } from 'commander';
import type { Erasure } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { print, printJson, printTable } from '../support/output.ts';

export function registerErase(program: Command): void {
  clientCommand(program, 'erase', "remove one person's data from a tenant, for good")
    .requiredOption('--user <id>', 'the user_id in the context of their calls')
    .action(erase);
}

async function erase(options: ClientOptions & { user: string }): Promise<void> {
  const api = await Api.connect(options);
  const route = path`/v1/admin/tenants/${api.tenant}/erasures`;
  const erasure = await api.request<Erasure>('POST', route, { body: { user_id: options.user } });
  if (options.json) return printJson(erasure);
  const rows = erasure.removed.map(({ what, count }) => [
    what.replaceAll('_', ' '),
    count ?? 'all',
  ]);
  printTable(['WHAT', 'REMOVED'], rows, '');
  print(`\nRecorded in ${api.tenant} as erasure ${erasure.id}, without the user's id.`);
}
