import type { Migration } from './database/migrate.ts';

/** What a relay needs beside a table of events. Part of released migrations: never edit it. */
export const outboxTablesSql = (table: string): string => `
  -- One row for each commit whose events JetStream has not acknowledged yet.
  CREATE TABLE ${table}_outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    stream_ids text[] NOT NULL,
    versions int[] NOT NULL,
    refill boolean NOT NULL DEFAULT false,
    at timestamptz NOT NULL DEFAULT now()
  ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);

  -- The JetStream stream that each stream type was published to, and how far a refill has come.
  CREATE TABLE ${table}_relayed (
    stream_type text PRIMARY KEY,
    epoch text NOT NULL,
    refill_stream_id text COLLATE "C",
    refill_version int
  );`;

export const eventTablesMigration = (schema: string): Migration => ({
  name: 'CreateEventTables',
  at: '2026-01-01T00:00:00Z',
  sql: `
    CREATE TABLE ${schema}.events (
      stream_id text COLLATE "C" NOT NULL,
      version int NOT NULL,
      id uuid NOT NULL,
      tenant text NOT NULL,
      type text NOT NULL,
      at timestamptz NOT NULL,
      -- JSON as text: jsonb refuses NUL and would not keep the bytes that were digested.
      data text NOT NULL,
      traceparent text,
      person text,
      digest text,
      -- The only column that ever changes: erasing a person's data clears it.
      payload text,
      PRIMARY KEY (stream_id, version)
    );
    CREATE INDEX ON ${schema}.events (tenant, person) WHERE person IS NOT NULL;
    ${outboxTablesSql(`${schema}.events`)}
    CREATE TABLE ${schema}.handled_events (
      consumer text NOT NULL,
      event_id text COLLATE "C" NOT NULL,
      PRIMARY KEY (consumer, event_id)
    );`,
});

export const owedPurgesMigration = (schema: string): Migration => ({
  name: 'CreateOwedPurges',
  at: '2026-01-01T00:01:00Z',
  sql: `
    -- The tenants that were removed while JetStream was down, and whose events it may still hold.
    CREATE TABLE ${schema}.owed_purges (
      stream_type text NOT NULL,
      removed_tenant text NOT NULL,
      PRIMARY KEY (stream_type, removed_tenant)
    );`,
});
