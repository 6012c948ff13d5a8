import type { Migration } from '#event-store';

export const noteCopies: Migration = {
  name: 'NoteCopies',
  at: '2026-12-31T09:00:00Z',
  sql: `
    -- The kept copies of files that a row names. A copy that no row names is deleted.
    ALTER TABLE supervisor.runs ADD COLUMN copies text[];
    ALTER TABLE supervisor.deliveries ADD COLUMN copies text[];
    CREATE INDEX ON supervisor.runs USING gin (copies) WHERE copies IS NOT NULL;
    CREATE INDEX ON supervisor.deliveries USING gin (copies) WHERE copies IS NOT NULL;`,
};
