import type { Migration, Transaction } from '#event-store';
import { resetTallies } from './history/tallies.ts';
import { addQuestions } from './migrations/add-questions.migration.ts';
import { createAuditTables } from './migrations/create-audit-tables.migration.ts';
import { createCallCommits } from './migrations/create-call-commits.migration.ts';
import { createJournalDays } from './migrations/create-journal-days.migration.ts';
import { createJournal } from './migrations/create-journal.migration.ts';
import { createRateWindows } from './migrations/create-rate-windows.migration.ts';
import { createTallies } from './migrations/create-tallies.migration.ts';
import { createUsage } from './migrations/create-usage.migration.ts';
import { indexBriefSeals } from './migrations/index-brief-seals.migration.ts';
import { openEndedCalls } from './migrations/open-ended-calls.migration.ts';
import { shareTheRelay } from './migrations/share-the-relay.migration.ts';
import { rebuildCallProjections } from './open-calls.ts';
import { rebuildBudgets } from './usage/budget-rebuild.ts';
import { resetUsage } from './usage/usage-days.ts';

/** The journal's tables lie in the gateway's schema, which lists these among its migrations. */
export const journalMigrations: Migration[] = [
  createJournal,
  createRateWindows,
  createCallCommits,
  createTallies,
  createAuditTables,
  indexBriefSeals,
  createJournalDays,
  openEndedCalls,
  addQuestions,
  createUsage,
  shareTheRelay,
];

export async function rebuildJournal(tx: Transaction): Promise<void> {
  await resetTallies(tx);
  await resetUsage(tx);
  await rebuildBudgets(tx);
  await rebuildCallProjections(tx);
}
