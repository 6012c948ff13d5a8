import type { Schema } from '#event-store';
import { createAuditTables } from './admin/audit/audit.migration.ts';
import { createMcpTables } from './hosted/mcp/mcp.migration.ts';
import { createTallies } from './admin/records/tallies.migration.ts';
import { resetTallies } from './admin/records/tallies.ts';
import { createCallCommits } from './journal/migrations/create-call-commits.migration.ts';
import { createJournalDays } from './journal/migrations/create-journal-days.migration.ts';
import { createJournal } from './journal/migrations/create-journal.migration.ts';
import { createRateWindows } from './journal/migrations/create-rate-windows.migration.ts';
import { rebuildCallProjections } from './journal/open-calls-repository.ts';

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
