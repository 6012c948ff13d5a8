import { type Command, InvalidArgumentError, Option } from 'commander';
import { csvLine, type UsageItem, type UsageReport } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { print, printJson, printTable } from '../support/output.ts';
import { pastTime } from '../support/time-option.ts';

const PAGE_SIZE = 10_000;
const HOLDERS_SHOWN_MAX = 10;
const UNITS = [
  'cpu_seconds',
  'wall_seconds',
  'storage_gb_days',
  'input_tokens',
  'output_tokens',
  'images',
  'media_seconds',
  'characters',
  'searches',
] satisfies (keyof UsageItem)[];

interface Range {
  since?: string;
  until?: string;
}

interface UsageOptions extends ClientOptions, Range {
  groupBy: string;
  month?: Range;
  format: 'table' | 'json' | 'csv';
}

function daysOfMonth(text: string): Range {
  const [, year, month] = /^(\d{4})-(0[1-9]|1[0-2])$/.exec(text) ?? [];
  if (!year) throw new InvalidArgumentError('Give a month such as 2026-11.');
  const until = new Date(Date.UTC(Number(year), Number(month), 0)).toISOString();
  return { since: `${text}-01`, until };
}

export function registerUsage(program: Command): void {
  clientCommand(program, 'usage', 'show what a tenant used, what it cost, and its budgets')
    .addOption(
      new Option('--group-by <what>', 'what each row is')
        .choices(['tool', 'agent', 'user', 'day'])
        .default('tool'),
    )
    .option('--since <day>', "a date, or a span such as 7d (default: the month's first)", pastTime)
    .option('--until <day>', 'the last day, which is included (default: today)', pastTime)
    .addOption(
      new Option('--month <yyyy-mm>', 'one whole month')
        .argParser(daysOfMonth)
        .conflicts(['since', 'until']),
    )
    .addOption(
      new Option('--format <format>', 'how to print it')
        .choices(['table', 'json', 'csv'])
        .default('table'),
    )
    .addOption(new Option('--csv', 'print CSV').implies({ format: 'csv' }).conflicts('json'))
    .action(showUsage);
}

async function showUsage(options: UsageOptions): Promise<void> {
  const report = await readReport(options);
  if (options.json || options.format === 'json') printJson(report);
  else if (options.format === 'csv') printCsv(report, options.groupBy);
  else printReport(report, options.groupBy);
}

async function readReport(options: UsageOptions): Promise<UsageReport> {
  const api = await Api.connect(options);
  const route = path`/v1/admin/tenants/${api.tenant}/usage`;
  const read = ({ since, until }: Range, page_token?: string): Promise<UsageReport> =>
    api.request('GET', route, {
      query: { group_by: options.groupBy, since, until, page_size: PAGE_SIZE, page_token },
    });
  const report = await read(options.month ?? options);
  while (report.next_page_token) {
    const { items, next_page_token } = await read(report, report.next_page_token);
    report.items.push(...items);
    report.next_page_token = next_page_token;
  }
  return report;
}

function printCsv({ items, currency }: UsageReport, groupBy: string): void {
  const rows = items.map((item) => [
    item.key,
    item.calls,
    item.cost,
    currency,
    ...UNITS.map((unit) => item[unit]),
  ]);
  const header = [groupBy, 'calls', 'cost', 'currency', ...UNITS];
  process.stdout.write([header, ...rows].map(csvLine).join(''));
}

function printReport(report: UsageReport, groupBy: string): void {
  const { items, total, currency, since, until, budgets } = report;
  const used = UNITS.filter((unit) => total[unit] > 0);
  const header = [groupBy, 'calls', `cost (${currency})`, ...used];
  const rows = (items.length > 0 ? [...items, { ...total, key: 'TOTAL' }] : []).map((item) => [
    item.key || '(none)',
    item.calls,
    item.cost,
    ...used.map((unit) => item[unit]),
  ]);
  print(`From ${since} to ${until}, in UTC`);
  printTable(
    header.map((name) => name.toUpperCase().replaceAll('_', ' ')),
    rows,
    'Nothing was used.',
  );
  if (budgets.length === 0) return;
  const states = budgets.flatMap(({ amount, period, per, renews_at, holders }) => {
    const idle = { key: '-', spent: '0', is_exhausted: false };
    return (holders.length > 0 ? holders.slice(0, HOLDERS_SHOWN_MAX) : [idle]).map((holder) => [
      `${amount} a ${period} per ${per}`,
      holder.key || '(none)',
      holder.spent,
      holder.is_exhausted ? 'exhausted' : 'open',
      renews_at.slice(0, 10),
    ]);
  });
  print('');
  printTable(['BUDGET', 'HOLDER', 'SPENT', 'STATE', 'RENEWS'], states, '');
}
