import type { Command } from 'commander';
import type { McpAccessRequest } from '#contracts';
import { clientCommand, type ClientOptions, path } from '../support/api.ts';
import { printJson, printTable } from '../support/output.ts';
import { McpApi } from './mcp-api.ts';

interface RequestOptions extends ClientOptions {
  user?: string;
  agent?: string;
  tools?: string;
  reason?: string;
  note?: string;
  status?: string;
}

export function registerRequests(mcp: Command): void {
  const requests = mcp.command('requests').description('ask for access to a server, and decide');

  clientCommand(requests, 'list', 'list access requests')
    .option('--status <status>', 'pending, approved or rejected')
    .action(async (options: RequestOptions) => {
      const api = await McpApi.connect(options);
      const items = await api.list<McpAccessRequest>('/requests', { status: options.status });
      return options.json ? printJson({ items }) : printRequests(items);
    });

  clientCommand(requests, 'create <server>', 'ask for a grant')
    .option('--user <id>', 'the user whom it is for')
    .option('--agent <id>', 'the agent that it is for, when there is no user')
    .option('--tools <names>', 'only these tools, with commas between')
    .option('--reason <text>', 'why it is needed')
    .action((server: string, options: RequestOptions) => {
      const { user: user_id, agent: agent_id, reason } = options;
      return send('/requests', { server, user_id, agent_id, reason }, options);
    });

  clientCommand(requests, 'approve <id>', 'approve a request, which makes its grant')
    .option('--tools <names>', 'grant these instead, with commas between')
    .option('--note <text>', 'a note for whoever asked')
    .action((id: string, options: RequestOptions) =>
      send(path`/requests/${id}/approve`, { note: options.note }, options),
    );

  clientCommand(requests, 'reject <id>', 'reject a request')
    .option('--note <text>', 'a note for whoever asked')
    .action((id: string, options: RequestOptions) =>
      send(path`/requests/${id}/reject`, { note: options.note }, options),
    );
}

async function send(route: string, body: object, options: RequestOptions): Promise<void> {
  const api = await McpApi.connect(options);
  const tool_allow = options.tools?.split(',').map((name) => name.trim());
  const request = await api.post<McpAccessRequest>(route, { ...body, tool_allow });
  return options.json ? printJson(request) : printRequests([request]);
}

function printRequests(requests: McpAccessRequest[]): void {
  const rows = requests.map(
    ({ id, status, server, scope, user_id, agent_id, tool_allow, reason }) => [
      id,
      status,
      server,
      `${scope} ${user_id || agent_id}`,
      tool_allow.join(', ') || 'all',
      reason,
    ],
  );
  printTable(['ID', 'STATUS', 'SERVER', 'FOR', 'TOOLS', 'REASON'], rows, 'No access requests.');
}
