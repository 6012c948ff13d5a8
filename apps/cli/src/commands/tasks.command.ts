import type { Command } from 'commander';
import type { TaskDetail, TaskRecord } from '#contracts';
import { Api, clientCommand, type ClientOptions, path } from '../support/api.ts';
import { wholeNumber } from '../support/options.ts';
import { print, printJson, printTable } from '../support/output.ts';
import { LISTED_MAX, readPages } from '../support/pages.ts';

interface ListOptions extends ClientOptions {
  team?: string;
  status?: string;
  owner?: string;
  search?: string;
  limit: number;
}

async function list(options: ListOptions): Promise<void> {
  const api = await Api.connect(options);
  const { team, status, owner, search } = options;
  const route = path`/v1/admin/tenants/${api.tenant}/tasks`;
  const query = { team, status, owner, query: search };
  const tasks = await readPages<TaskRecord>(api, route, query, options.limit);
  if (options.json) return printJson(tasks);
  const rows = tasks.map((task) => [
    task.task_id,
    task.team,
    task.status,
    task.owner,
    task.blocked_by.map((id) => id.slice(0, 8)).join(','),
    task.subject,
  ]);
  printTable(
    ['TASK', 'TEAM', 'STATUS', 'OWNER', 'WAITS FOR', 'SUBJECT'],
    rows,
    'There are no tasks.',
  );
}

async function show(id: string, options: ClientOptions): Promise<void> {
  const api = await Api.connect(options);
  const route = path`/v1/admin/tenants/${api.tenant}/tasks/${id}`;
  let detail = await api.request<TaskDetail>('GET', route);
  while (detail.has_more_history) {
    const query = { after_version: detail.history.length };
    const more = await api.request<TaskDetail>('GET', route, { query });
    detail = { ...more, history: [...detail.history, ...more.history] };
  }
  if (options.json) return printJson(detail);
  for (const [name, value] of Object.entries({ ...detail.task, attachments: detail.attachments })) {
    if (String(value) !== '') print(`${name}: ${String(value)}`);
  }
  print('');
  const rows = detail.history.map((entry) => [
    entry.at,
    entry.event,
    entry.by,
    entry.status,
    entry.detail,
  ]);
  printTable(['AT', 'EVENT', 'BY', 'STATUS', 'DETAIL'], rows, '');
}

async function steer(
  action: string,
  id: string,
  options: ClientOptions & { reason?: string },
  assignee?: string,
): Promise<void> {
  const api = await Api.connect(options);
  const route = path`/v1/admin/tenants/${api.tenant}/tasks/${id}/${action}`;
  const body = { assignee, text: options.reason };
  const task = await api.request<TaskRecord>('POST', route, { body });
  if (options.json) return printJson(task);
  print(`The task is now ${task.status}.`);
}

export function registerTasks(program: Command): void {
  const tasks = program.command('tasks').description("show and steer the teams' tasks");
  const steering = (action: string, description: string): Command =>
    clientCommand(tasks, `${action} <id>`, description).action(
      (id: string, options: ClientOptions) => steer(action, id, options),
    );
  clientCommand(tasks, 'list', 'list tasks, newest first (the default)', { isDefault: true })
    .option('--team <name>', "only this team's")
    .option('--status <status>', 'a status, or active for all that are unfinished')
    .option('--owner <agent>', "only this agent's")
    .option('--search <words>', 'only those that hold all these words')
    .option('--limit <count>', 'how many to list', wholeNumber(LISTED_MAX), 50)
    .action(list);
  clientCommand(tasks, 'show <id>', 'show a task and its history').alias('history').action(show);
  clientCommand(tasks, 'assign <id> <agent>', 'give a task to a member').action(
    (id: string, agent: string, options: ClientOptions) => steer('assign', id, options, agent),
  );
  steering('approve', 'accept a task that is in review');
  steering('reject', 'send a task back to its owner').option('--reason <text>', 'what to change');
  steering('cancel', 'cancel a task and stop its run').option('--reason <text>', 'why');
  steering('retry', 'hand out a failed or stale task again');
}
