import type { Schema } from '#event-store';
import { journalMigrations, rebuildJournal } from '#journal';
import { createHeldCalls } from './calls/held/held-calls.migration.ts';
import { createSpareAccounts } from './calls/spare-accounts.ts';
import { SignInRow } from './calls/identity/sign-in.entity.ts';
import { createSignIns } from './calls/identity/sign-in.migration.ts';
import { createMcpTables } from './hosted/mcp/mcp.migration.ts';
import { FoundToolsRow, McpToolRow } from './hosted/mcp/mcp.entity.ts';

export const gatewaySchema: Schema = {
  name: 'gateway',
  migrations: [
    ...journalMigrations,
    createMcpTables,
    createHeldCalls,
    createSpareAccounts,
    createSignIns,
  ],
  entities: [McpToolRow, FoundToolsRow, SignInRow],
  events: { streamTypes: [], rebuildOwn: rebuildJournal },
};
