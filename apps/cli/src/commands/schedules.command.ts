import type { Command } from 'commander';
import type { ScheduleDetail, ScheduleRecord } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { wholeNumber } from '../support/options.ts';
import { print, printJson, printTable } from '../support/output.ts';
import { LISTED_MAX, readPages } from '../support/pages.ts';

const ACTIONS = {
  enable: ['let a schedule run again', 'Enabled.'],
  disable: ['stop a schedule from running', 'Disabled.'],
  run: ['run a schedule now, once', 'Its run is queued.'],
  remove: ['remove a schedule', 'Removed.'],
} as const;

interface ListOptions extends ClientOptions {
  agent?: string;
  kind?: string;
  limit: number;
}

async function list(options: ListOptions): Promise<void> {
  const api = await Api.connect(options);
  const route = path`/v1/admin/tenants/${api.tenant}/schedules`;
  const query = { agent_id: options.agent, kind: options.kind };
  const schedules = await readPages<ScheduleRecord>(api, route, query, options.limit);
  if (options.json) return printJson(schedules);
  const rows = schedules.map((entry) => [
    entry.schedule_id,
    entry.name,
    entry.agent_id,
    entry.schedule,
    entry.enabled ? entry.next_run_at : 'disabled',
    entry.last_status,
  ]);
  const header = ['SCHEDULE', 'NAME', 'AGENT', 'WHEN', 'NEXT RUN', 'LAST RUN'];
  printTable(header, rows, 'There are no schedules.');
}

async function show(id: string, options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const route = path`/v1/admin/tenants/${api.tenant}/schedules/${id}`;
  const detail = await api.request<ScheduleDetail>('GET', route);
  if (options.json) return printJson(detail);
  for (const [name, value] of Object.entries(detail.schedule)) {
    if (value !== '') print(`${name}: ${value}`);
  }
  print('');
  const rows = detail.runs.map((run) => [
    run.run_id,
    run.fired_at,
    run.status,
    run.error || run.result,
  ]);
  printTable(['RUN', 'FIRED', 'STATUS', 'OUTCOME'], rows, 'It has not run yet.');
}

export function registerSchedules(program: Command): void {
  const schedules = program
    .command('schedules')
    .description('show and steer cron jobs and heartbeats');
  clientCommand(schedules, 'list', 'list schedules, newest first (the default)', {
    isDefault: true,
  })
    .option('--agent <id>', "only this agent's")
    .option('--kind <kind>', 'cron or heartbeat')
    .option('--limit <count>', 'how many to list', wholeNumber(LISTED_MAX), 50)
    .action(list);
  clientCommand(schedules, 'show <id>', 'show a schedule and its latest runs').action(show);
  for (const [action, [description, done]] of Object.entries(ACTIONS)) {
    clientCommand(schedules, `${action} <id>`, description).action(
      async (id: string, options: ClientOptions) => {
        const api = await Api.connect(options);
        const route = path`/v1/admin/tenants/${api.tenant}/schedules/${id}/${action}`;
        const schedule = await api.request<ScheduleRecord>('POST', route);
        return options.json ? printJson(schedule) : print(done);
      },
    );
  }
}
