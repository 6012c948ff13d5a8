import type { Command } from 'commander';
import { registerRequests } from '../mcp/requests.command.ts';
import { registerServers } from '../mcp/servers.command.ts';
import { Api, type ClientOptions } from '../support/api.ts';

interface StdioOptions extends ClientOptions {
  agent?: string;
  user?: string;
  session?: string;
  server?: string;
  context?: string[];
}

export function registerMcp(program: Command): void {
  const mcp = program
    .command('mcp')
    .description("serve an agent's tools to an MCP client on stdio, or manage MCP servers");

  mcp
    .command('stdio', { isDefault: true })
    .description("serve an agent's tools to an MCP client (the default)")
    .option('--data <folder>', 'the folder of a running "toolplane up"')
    .option('--tenant <name>', "the tenant (default: the key's own, or the only one)")
    .option('--agent <id>', 'the agent (default: the only one, or "default")')
    .option('--user <id>', 'the user, whose workspace it is')
    .option('--session <key>', 'the session')
    .option('--server <name>', "only this bridged server's tools, under their own names")
    .option(
      '--context <name=value>',
      'any other field of the context; repeatable',
      (pair: string, all?: string[]) => [...(all ?? []), pair],
    )
    .action(serveStdio);

  registerServers(mcp);
  registerRequests(mcp);
}

async function serveStdio(options: StdioOptions): Promise<void> {
  const { url: origin, key, tenant } = await Api.connect(options);
  const { agent: agent_id, user: user_id, session: session_key, server, context = [] } = options;
  const url = new URL(`${origin}/mcp`);
  for (const [name, value] of Object.entries({ tenant, agent_id, user_id, session_key, server })) {
    if (value !== undefined) url.searchParams.set(name, value);
  }
  for (const pair of context) {
    const at = pair.indexOf('=');
    if (at < 1) throw new Error(`"${pair}" is not name=value.`);
    url.searchParams.append(pair.slice(0, at), pair.slice(at + 1));
  }
  const { StdioRelay } = await import('../mcp/stdio.relay.ts');
  await new StdioRelay(url, { Authorization: `Bearer ${key}` }).run();
}
