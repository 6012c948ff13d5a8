import type { Command } from 'commander';
import { type ChangeReport, type HistoryEntry, REVISION_MAX } from '#contracts';
import { Api, clientCommand, type ClientOptions } from '../support/api.ts';
import { describeChange, printReport } from '../support/change-report.ts';
import { wholeNumber } from '../support/options.ts';
import { print, printJson } from '../support/output.ts';
import { readPages } from '../support/pages.ts';

const ENTRIES_DEFAULT = 20;
const ENTRIES_MAX = 100_000;

export function registerHistory(program: Command): void {
  clientCommand(program, 'history', 'show who changed what, newest first')
    .option('--limit <n>', 'how many entries', wholeNumber(ENTRIES_MAX), ENTRIES_DEFAULT)
    .action(showHistory);
  clientCommand(program, 'rollback', 'return to an earlier revision; no key or secret comes back')
    .argument('<revision>', 'as "toolplane history" shows it', wholeNumber(REVISION_MAX))
    .option('--dry-run', 'show the difference and save nothing')
    .option('--if-revision <n>', 'refuse if changed since this revision', wholeNumber(REVISION_MAX))
    .action(rollBack);
}

async function showHistory(options: ClientOptions & { limit: number }): Promise<void> {
  const api = await Api.connect(options);
  const query = { tenant: api.chosenTenant };
  const entries = await readPages<HistoryEntry>(api, '/v1/admin/history', query, options.limit);
  if (options.json) return printJson(entries);
  if (entries.length === 0) print('Nothing has been changed yet.');
  for (const { revision, at, tenant, actor, cause, changes, changes_omitted } of entries) {
    print(`Revision ${revision}  ${at}  ${tenant || '(platform)'}  ${cause}, by ${actor}`);
    for (const change of changes) print(`  ${describeChange(change)}`);
    if (changes_omitted > 0) print(`  … and ${changes_omitted} more`);
  }
}

async function rollBack(
  revision: number,
  options: ClientOptions & { dryRun?: boolean; ifRevision?: number },
): Promise<void> {
  const api = await Api.connect(options);
  const body = {
    revision,
    tenant: api.chosenTenant,
    dry_run: options.dryRun,
    if_revision: options.ifRevision,
  };
  printReport(await api.request<ChangeReport>('POST', '/v1/admin/rollback', { body }), options);
}
