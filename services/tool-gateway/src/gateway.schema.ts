import type { Schema } from '#event-store';
import { journalMigrations, rebuildJournal } from '#journal';
import { createMcpTables } from './hosted/mcp/mcp.migration.ts';

export const gatewaySchema: Schema = {
  name: 'gateway',
  migrations: [...journalMigrations, createMcpTables],
  events: { streamTypes: [], rebuildOwn: rebuildJournal },
};
