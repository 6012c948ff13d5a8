import type { Migration } from '#event-store';

export const keyTermsMigration: Migration = {
  name: 'KeyTerms',
  at: '2026-12-31T11:00:00Z',
  sql: `
    ALTER TABLE policy.keys
      ADD COLUMN user_id text NOT NULL DEFAULT '',
      ADD COLUMN expires_at timestamptz,
      ADD COLUMN last_used_at timestamptz;`,
};
