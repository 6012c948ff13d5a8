import type { Migration } from '#event-store';

export const createAuditTables: Migration = {
  name: 'CreateAuditTables',
  at: '2026-12-25T07:58:00Z',
  sql: `
    CREATE TABLE gateway.audit_seals (
      tenant text COLLATE "C" NOT NULL,
      sequence bigint NOT NULL,
      -- The times in the oldest and the newest record id among the entries.
      first_ms bigint NOT NULL,
      last_ms bigint NOT NULL,
      -- A line for each event: record id, version and hash.
      entries text NOT NULL,
      mac text NOT NULL,
      PRIMARY KEY (tenant, sequence)
    );
    -- Hashes do not compress.
    ALTER TABLE gateway.audit_seals ALTER entries SET STORAGE EXTERNAL;
    CREATE INDEX ON gateway.audit_seals USING gist (int8range(first_ms, last_ms, '[]'));

    -- Where a chain goes on after retention: the last seal that was dropped.
    CREATE TABLE gateway.audit_checkpoints (
      tenant text PRIMARY KEY,
      sequence bigint NOT NULL,
      mac text NOT NULL,
      pruned_before_ms bigint NOT NULL,
      signature text NOT NULL
    );

    CREATE TABLE gateway.erasures (
      tenant text NOT NULL,
      -- A record id. The erasure covers the calls before it.
      id text COLLATE "C" NOT NULL,
      person text NOT NULL,
      key_name text NOT NULL,
      key_id text NOT NULL,
      signature text NOT NULL,
      complete boolean NOT NULL DEFAULT false,
      removed json NOT NULL DEFAULT '[]',
      PRIMARY KEY (tenant, id)
    );
    CREATE INDEX ON gateway.erasures (tenant, person);`,
};
