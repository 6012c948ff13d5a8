import type { Command } from 'commander';
import type { McpAccepted, McpServerHealth, McpServerList, McpTool } from '#contracts';
import { clientCommand, type ClientOptions, path } from '../support/api.ts';
import { printWarnings } from '../support/change-report.ts';
import { print, printJson, printTable } from '../support/output.ts';
import { McpApi } from './mcp-api.ts';

const FIELDS = ['description', 'parameters', 'output_schema'] as const;

export function registerServers(mcp: Command): void {
  clientCommand(mcp, 'servers', 'show the health of the MCP servers').action(
    async (options: ClientOptions) => {
      const servers = await (await McpApi.connect(options)).get<McpServerList>('/servers');
      if (options.json) return printJson(servers);
      printHealth(servers.items);
      printWarnings(servers.warnings);
    },
  );

  clientCommand(mcp, 'refresh <server>', 'connect to a server, or list its tools again, now')
    .option('--user <id>', "use this user's credentials")
    .action(async (server: string, options: ClientOptions & { user?: string }) => {
      const api = await McpApi.connect(options);
      const health = await api.post<McpServerHealth>(path`/servers/${server}/refresh`, {
        user_id: options.user,
      });
      if (!['connected', 'per_user'].includes(health.state) && !options.user) process.exitCode = 1;
      return options.json ? printJson(health) : printHealth([health]);
    });

  clientCommand(
    mcp,
    'changes <server>',
    'show how the held tools of a pinned server have changed',
  ).action(async (server: string, options: ClientOptions) => {
    const items = await (
      await McpApi.connect(options)
    ).list<McpTool>(path`/servers/${server}/changes`);
    if (options.json) return printJson({ items });
    print(items.map(describeChange).join('\n\n') || 'No tool is held.');
  });

  clientCommand(mcp, 'accept <server> [tool]', 'accept the change of one held tool, or of all')
    .option('--digest <digest>', 'only the version that "mcp changes" showed')
    .action(
      async (
        server: string,
        tool: string | undefined,
        options: ClientOptions & { digest?: string },
      ) => {
        const api = await McpApi.connect(options);
        const accepted = await api.post<McpAccepted>(path`/servers/${server}/accept`, {
          tool,
          digest: options.digest,
        });
        return options.json ? printJson(accepted) : print(`Accepted: ${accepted.tools.join(', ')}`);
      },
    );
}

function printHealth(servers: McpServerHealth[]): void {
  const rows = servers.map((it) => [
    it.name,
    it.transport,
    it.state,
    it.protocol_version,
    it.tool_count,
    it.reason,
  ]);
  printTable(
    ['SERVER', 'TRANSPORT', 'STATE', 'PROTOCOL', 'TOOLS', 'REASON'],
    rows,
    'No MCP servers.',
  );
  for (const { name, held, skipped, skipped_count, grant_count } of servers) {
    if (grant_count === 0)
      print(`${name}: nobody can use it until it has agent_grants or user_grants.`);
    if (held.length > 0)
      print(`${name}: held: ${held.join(', ')}. See "toolplane mcp changes ${name}".`);
    for (const { tool, reason } of skipped) print(`${name}: ${tool} is left out. ${reason}`);
    if (skipped_count > skipped.length)
      print(`${name}: ${skipped_count - skipped.length} more are left out.`);
  }
}

function describeChange({ tool, definition, proposed }: McpTool): string {
  const differences = FIELDS.flatMap((field) => {
    const [before, after] = [definition, proposed].map((side) =>
      JSON.stringify(side?.[field] ?? null),
    );
    return before === after ? [] : [`  ${field}`, `  - ${before}`, `  + ${after}`];
  });
  return [`${tool}  ${proposed?.digest}`, ...differences].join('\n');
}
