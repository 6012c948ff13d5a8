import type { Schema } from '#event-store';
import {
  createAuditTables,
  createCallCommits,
  createJournal,
  createJournalDays,
  createRateWindows,
  createTallies,
  rebuildCallProjections,
  resetTallies,
} from '#journal';
import { createMcpTables } from './hosted/mcp/mcp.migration.ts';

export const gatewaySchema: Schema = {
  name: 'gateway',
  migrations: [
    createJournal,
    createRateWindows,
    createCallCommits,
    createMcpTables,
    createTallies,
    createAuditTables,
    createJournalDays,
  ],
  events: {
    streamTypes: [],
    async rebuildOwn(tx) {
      await resetTallies(tx);
      await rebuildCallProjections(tx);
    },
  },
};
