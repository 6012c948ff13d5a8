import type { Migration } from '#event-store';

export const removalsMigration: Migration = {
  name: 'Removals',
  at: '2026-12-25T10:30:00Z',
  sql: `
    -- The services that keep tenants' data, and have ever run in this installation.
    CREATE TABLE policy.keepers (service text PRIMARY KEY);

    CREATE TABLE policy.removals (
      revision int PRIMARY KEY,
      tenant text NOT NULL
    );
    CREATE INDEX ON policy.removals (tenant, revision);

    -- A row for each keeper that still holds a removed tenant's data.
    CREATE TABLE policy.removal_parts (
      service text NOT NULL,
      revision int NOT NULL REFERENCES policy.removals,
      replica text,
      -- When any replica may take it up.
      free_at timestamptz NOT NULL,
      PRIMARY KEY (service, revision)
    );`,
};
