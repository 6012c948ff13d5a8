import type { Command } from 'commander';
import type { McpSignIn, McpSignOut } from '#contracts';
import { clientCommand, type ClientOptions, path } from '../support/api.ts';
import { print, printJson, printTable } from '../support/output.ts';
import { McpApi } from './mcp-api.ts';

export function registerSignIns(mcp: Command): void {
  const signIns = mcp.command('sign-ins').description("see and end users' sign-ins to MCP servers");

  clientCommand(signIns, 'list', 'show who is signed in to which server')
    .option('--server <name>', 'only those to this server')
    .option('--user <id>', "only this user's")
    .action(async (options: ClientOptions & { server?: string; user?: string }) => {
      const api = await McpApi.connect(options);
      const items = await api.list<McpSignIn>('/sign-ins', {
        server: options.server,
        user_id: options.user,
      });
      if (options.json) return printJson({ items });
      const rows = items.map((it) => [it.server, it.user_id, it.scope, it.signed_in_at]);
      printTable(['SERVER', 'USER', 'SCOPE', 'SINCE'], rows, 'Nobody is signed in.');
    });

  clientCommand(
    signIns,
    'revoke <server> <user>',
    "delete a user's tokens, and have their issuer revoke them",
  ).action(async (server: string, user: string, options: ClientOptions) => {
    const api = await McpApi.connect(options);
    const reply = await api.delete<McpSignOut>(path`/servers/${server}/sign-ins/${user}`);
    if (options.json) return printJson(reply);
    const issuer = reply.revoked_at_issuer
      ? 'has revoked them'
      : 'did not confirm their revocation';
    print(`The tokens are deleted, and their issuer ${issuer}.`);
  });
}
