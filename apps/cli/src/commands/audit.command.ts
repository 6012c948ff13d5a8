import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { type AuditHead, type AuditPage, messageOf } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { addCounts } from '../support/counts.ts';
import { print, printJson, printTable } from '../support/output.ts';
import { pastTime } from '../support/time-option.ts';

const FINDINGS_SHOWN_MAX = 100;

type Verdict = Omit<AuditPage, 'next_page_token'> & { tenant: string; intact: boolean };

interface ExportOptions extends ClientOptions {
  format?: string;
  since?: string;
  until?: string;
  output?: string;
}

export function registerAudit(program: Command): void {
  const audit = program.command('audit').description('verify or export the journal of calls');
  clientCommand(audit, 'verify', 'find changed, removed and inserted records')
    .option('--head <head>', 'a head from earlier, which the chain must still hold')
    .action(verify);
  clientCommand(audit, 'head', 'print the newest seal, to keep elsewhere').action(printHead);
  clientCommand(audit, 'export', 'write the journal as JSON Lines or CSV')
    .addOption(
      new Option('--format <format>', 'jsonl unless the file ends in .csv').choices([
        'jsonl',
        'csv',
      ]),
    )
    .option('--since <time>', 'a span such as 7d, or a date', pastTime)
    .option('--until <time>', 'a span or a date', pastTime)
    .option('-o, --output <file>', 'write here, not to standard output')
    .action(exportJournal);
}

const routeOf = (api: Api, action: string): string =>
  path`/v1/admin/tenants/${api.tenant}/audit/${action}`;

async function verify(options: ClientOptions & { head?: string }): Promise<void> {
  const api = await Api.connect(options);
  const ask = (query: Record<string, string | undefined>): Promise<AuditPage> =>
    api.request('GET', routeOf(api, 'verify'), { query });
  let { next_page_token: page_token, ...whole } = await ask({ head: options.head });
  while (page_token) {
    const page = await ask({ page_token });
    addCounts(whole.counts, page.counts);
    const findings = [...whole.findings, ...page.findings].slice(0, FINDINGS_SHOWN_MAX);
    whole = { ...whole, findings, head: page.head || whole.head };
    page_token = page.next_page_token;
  }
  const verdict = { tenant: api.tenant, intact: whole.counts.findings === 0, ...whole };
  if (options.json) printJson(verdict);
  else printVerdict(verdict);
  if (verdict.intact) return;
  throw new Error(
    `The journal of ${api.tenant} was tampered with. Findings: ${whole.counts.findings}.`,
  );
}

function printVerdict({ tenant, counts, findings, head, pruned_before, notes }: Verdict): void {
  printTable(
    ['FINDING', 'RECORD', 'DETAIL'],
    findings.map(({ kind, record_id, detail }) => [kind, record_id, detail]),
    `The journal of ${tenant} is intact.`,
  );
  print(
    `Verified: ${counts.verified} events under ${counts.seals} seals, ${counts.erased} of them erased`,
  );
  print(`Not sealed yet: ${counts.unsealed} events`);
  if (pruned_before) print(`Checkpoint: retention has dropped the calls before ${pruned_before}`);
  if (head) print(`Head: ${head}`);
  for (const note of notes) print(note);
}

async function printHead(options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const reply = await api.request<AuditHead>('GET', routeOf(api, 'head'));
  if (options.json) return printJson(reply);
  if (!reply.head) throw new Error(`Nothing in the journal of ${api.tenant} is sealed yet.`);
  print(reply.head);
}

async function exportJournal(options: ExportOptions): Promise<void> {
  const { output, since, until, format = /\.csv$/i.test(output ?? '') ? 'csv' : 'jsonl' } = options;
  const api = await Api.connect(options);
  const { head } = await api.request<AuditHead>('GET', routeOf(api, 'head'));
  const { body } = await api.fetch(routeOf(api, 'export'), {}, { format, since, until });
  const target = output ? createWriteStream(output, { mode: 0o600 }) : process.stdout;
  await pipeline(body ?? [], target, { end: target !== process.stdout }).catch((error: unknown) => {
    throw new Error(`The export is incomplete: ${messageOf(error)}`);
  });
  if (head) console.error(`Head: ${head}`);
}
