import type { Migration } from '#event-store';

export const createJournalDays: Migration = {
  name: 'CreateJournalDays',
  at: '2026-12-31T09:00:00Z',
  sql: `
    -- What a tenant's calls added to the journal on the last UTC day that it made any.
    CREATE TABLE gateway.journal_days (
      tenant text COLLATE "C" PRIMARY KEY,
      day int NOT NULL,
      bytes bigint NOT NULL
    ) WITH (fillfactor = 50);`,
};
