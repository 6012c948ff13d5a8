import type { Command } from 'commander';
import { registerRequests } from '../mcp/requests.command.ts';
import { registerServers } from '../mcp/servers.command.ts';
import { registerSignIns } from '../mcp/sign-ins.command.ts';
import { Api } from '../support/api.ts';
import { type CallerOptions, splitPair, withCallerOptions } from '../support/caller-options.ts';

interface StdioOptions extends CallerOptions {
  agent?: string;
  server?: string;
}

export function registerMcp(program: Command): void {
  const mcp = program
    .command('mcp')
    .description("serve an agent's tools to an MCP client on stdio, or manage MCP servers");

  const stdio = mcp
    .command('stdio', { isDefault: true })
    .description("serve an agent's tools to an MCP client (the default)")
    .option('--data <folder>', 'the folder of a running "toolplane up"')
    .option('--tenant <name>', "the tenant (default: the key's own, or the only one)")
    .option('--agent <id>', 'the agent (default: the only one, or "default")')
    .option('--server <name>', "only this bridged server's tools, under their own names");
  withCallerOptions(stdio).action(serveStdio);

  registerServers(mcp);
  registerRequests(mcp);
  registerSignIns(mcp);
}

async function serveStdio(options: StdioOptions): Promise<void> {
  const { url: origin, key, tenant } = await Api.connect(options);
  const { agent: agent_id, user: user_id, session: session_key, server, context = [] } = options;
  const url = new URL(`${origin}/mcp`);
  for (const [name, value] of Object.entries({ tenant, agent_id, user_id, session_key, server })) {
    if (value !== undefined) url.searchParams.set(name, value);
  }
  for (const pair of context) url.searchParams.append(...splitPair(pair));
  const { StdioRelay } = await import('../mcp/stdio-relay.ts');
  await new StdioRelay(url, { Authorization: `Bearer ${key}` }).run();
}
