import type { Command } from 'commander';
import {
  type ChangeReport,
  type ExportedConfig,
  type JsonObject,
  messageOf,
  REVISION_MAX,
} from '#contracts';
import { Api, clientCommand, type ClientOptions } from '../support/api.ts';
import { printReport } from '../support/change-report.ts';
import { wholeNumber } from '../support/options.ts';
import { printJson } from '../support/output.ts';

interface ApplyOptions extends ClientOptions {
  file: string;
  dryRun?: boolean;
  prune?: boolean;
  ifChanged?: boolean;
  ifRevision?: number;
}

const FILE_HELP = 'a YAML or JSON file, a folder of them, or - for stdin';
/** As diff(1) has them, so that a pipeline can tell drift from a failure to look. */
const [EXIT_DRIFT, EXIT_TROUBLE] = [1, 2];

export function registerApply(program: Command): void {
  clientCommand(program, 'apply', 'apply a configuration file or folder, all or nothing')
    .requiredOption('-f, --file <path>', FILE_HELP)
    .option('--dry-run', 'show the difference and save nothing')
    .option('--prune', 'remove what the file leaves out, inside the tenants that it names')
    .option('--if-changed', 'apply only what differs from the last apply with this flag')
    .option('--if-revision <n>', 'refuse if changed since this revision', wholeNumber(REVISION_MAX))
    .action(async (options: ApplyOptions) => printReport(await apply(options), options));
  clientCommand(program, 'diff', 'show what apply would change, and exit with 1 if anything')
    .requiredOption('-f, --file <path>', FILE_HELP)
    .option('--prune', 'also count what the file leaves out, inside the tenants that it names')
    .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT_TROUBLE))
    .action(diff);
  clientCommand(program, 'export', 'print the configuration, with secrets masked').action(
    exportAll,
  );
  program
    .command('schema')
    .description('print the JSON Schema of configuration files')
    .action(async () => printJson((await import('#config')).editorSchema()));
}

async function diff(options: ApplyOptions): Promise<void> {
  try {
    const report = await apply({ ...options, dryRun: true });
    printReport(report, options);
    if (report.changes.length > 0) process.exitCode = EXIT_DRIFT;
  } catch (error) {
    console.error(`toolplane: ${messageOf(error)}`);
    process.exitCode = EXIT_TROUBLE;
  }
}

async function apply(options: ApplyOptions): Promise<ChangeReport> {
  const { pack, readConfigSource } = await import('#config');
  const source = await readConfigSource(options.file);
  if (options.tenant !== undefined) requireOnly(options.tenant, source.document);
  const api = await Api.connect(options);
  const body = {
    packed: await pack(source),
    dry_run: options.dryRun,
    prune: options.prune,
    if_changed: options.ifChanged,
    if_revision: options.ifRevision,
  };
  return api.request<ChangeReport>('POST', '/v1/admin/apply', { body });
}

/** With a master key, a file meant for one tenant would otherwise change the whole platform. */
function requireOnly(tenant: string, { tenants, ...platform }: JsonObject): void {
  const others = Object.keys(tenants ?? {}).filter((name) => name !== tenant);
  const outside = [...Object.keys(platform), ...others.map((name) => `tenants.${name}`)];
  if (outside.length === 0) return;
  throw new Error(
    `With --tenant, all of the file must be under tenants.${tenant}, but it has ${outside.join(', ')}.`,
  );
}

async function exportAll(options: ClientOptions): Promise<void> {
  const { formatConfig } = await import('#config');
  const api = await Api.connect(options);
  const query = { tenant: api.chosenTenant };
  const { document, revision } = await api.request<ExportedConfig>('GET', '/v1/admin/export', {
    query,
  });
  const heading = options.json
    ? ''
    : `# Revision ${revision}. A masked value keeps the stored secret.\n`;
  process.stdout.write(heading + (await formatConfig(document, options.json ? 'json' : 'yaml')));
}
