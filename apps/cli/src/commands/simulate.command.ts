import { type Command, InvalidArgumentError } from 'commander';
import type { JsonObject, SimulationPage, TenantSummary } from '#contracts';
import { ProgressBar } from '../knowledge/progress-bar.ts';
import { SimulationReport } from '../simulation/simulation-report.ts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { printJson } from '../support/output.ts';
import { readPages } from '../support/pages.ts';
import { pastTime } from '../support/time-option.ts';

const DEFAULT_SINCE = '7d';
const FAILURES = {
  denied: ['newly_denied'],
  allowed: ['newly_allowed'],
  held: ['newly_held'],
  any: ['newly_denied', 'newly_allowed', 'newly_held'],
  redacted: ['redacted'],
} as const;
const VERDICT_WORDS = new Map([
  ['deny', 'denied'],
  ['allow', 'allowed'],
  ['ask', 'held'],
]);

type Failure = (typeof FAILURES)[keyof typeof FAILURES][number];

interface SimulateOptions extends ClientOptions {
  file: string;
  since?: string;
  until?: string;
  prune?: boolean;
  againstSaved?: boolean;
  failOn?: Failure[];
}

export function registerSimulate(program: Command): void {
  clientCommand(program, 'simulate', 'show what a configuration would have done to past calls')
    .requiredOption('-f, --file <path>', 'a YAML or JSON file, a folder of them, or - for stdin')
    .option('--since <time>', `a span such as 24h, or a date (default: ${DEFAULT_SINCE})`, pastTime)
    .option('--until <time>', 'a span or a date (default: now)', pastTime)
    .option('--prune', 'as "apply --prune" would leave things')
    .option('--against-saved', 'compare with the saved configuration, not the recorded verdicts')
    .option('--fail-on <kinds>', `exit with 1 on: ${Object.keys(FAILURES).join(', ')}`, failures)
    .action(simulate);
}

function failures(text: string, before: Failure[] = []): Failure[] {
  const named = text.split(',').flatMap((given) => {
    const word = given.trim().replace(/^newly[-_]/, '');
    const found = Object.entries(FAILURES).find(
      ([name]) => name === (VERDICT_WORDS.get(word) ?? word),
    );
    if (found) return found[1];
    throw new InvalidArgumentError(`Choose from ${Object.keys(FAILURES).join(', ')}.`);
  });
  return [...new Set([...before, ...named])];
}

async function simulate(options: SimulateOptions): Promise<void> {
  const { pack, readConfigSource } = await import('#config');
  const source = await readConfigSource(options.file);
  const api = await Api.connect(options);
  const { prune, since = pastTime(DEFAULT_SINCE), until } = options;
  const body = {
    packed: await pack(source),
    prune,
    since,
    until,
    against_saved: options.againstSaved,
  };

  const report = new SimulationReport();
  const tenants = await tenantsOf(api, source.document);
  for (const tenant of tenants) await replay(api, tenant, body, report);
  // With no tenant to replay for, nothing has checked the file yet.
  if (tenants.length === 0) {
    await api.request('POST', '/v1/admin/apply', { body: { packed: body.packed, dry_run: true } });
  }
  if (options.json) printJson(report);
  else report.print();

  const found = (options.failOn ?? []).filter((name) => report.counts[name] > 0);
  const told = found.map((name) => `${report.counts[name]} ${name.replace('_', ' ')}`);
  if (found.length > 0) throw new Error(`--fail-on: ${told.join(', ')}.`);
}

/** Platform settings reach every tenant. */
async function tenantsOf(api: Api, { tenants, ...platform }: JsonObject): Promise<string[]> {
  if (api.chosenTenant) return [api.chosenTenant];
  const named = Object.keys(tenants ?? {});
  if (named.length > 0 && Object.keys(platform).length === 0) return named;
  return (await readPages<TenantSummary>(api, '/v1/admin/tenants')).map(({ name }) => name);
}

async function replay(
  api: Api,
  tenant: string,
  body: object,
  report: SimulationReport,
): Promise<void> {
  const ask = (page_token?: string): Promise<SimulationPage> =>
    api.request('POST', path`/v1/admin/tenants/${tenant}/simulate`, {
      body: { ...body, page_token },
    });
  let page = await ask();
  let left = (page.next_page_token ? page.calls_expected : page.counts.calls) ?? 0;
  const bar = left > 0 ? new ProgressBar(`Replaying ${tenant}`, left) : undefined;
  for (report.add(tenant, page); page.next_page_token; report.add(tenant, page)) {
    // The total is an estimate, and only the last page may fill the bar.
    const done = Math.min(page.counts.calls, left - 1);
    bar?.advance(done);
    left -= done;
    page = await ask(page.next_page_token);
  }
  bar?.advance(left);
}
