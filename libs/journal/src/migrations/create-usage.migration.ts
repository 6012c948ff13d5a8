import { type Migration, outboxTablesSql } from '#event-store';

export const createUsage: Migration = {
  name: 'CreateUsage',
  at: '2026-12-31T12:30:00Z',
  sql: `
    -- Each call is summed three times: under its tool, its agent and its user. So a report reads
    -- one row for each key and day, however these combine. Days are counted from 1970.
    CREATE TABLE gateway.usage_days (
      tenant text COLLATE "C" NOT NULL,
      dimension text COLLATE "C" NOT NULL,
      day int NOT NULL,
      key text COLLATE "C" NOT NULL,
      calls bigint NOT NULL,
      cost numeric NOT NULL,
      cpu_ms bigint NOT NULL,
      wall_ms bigint NOT NULL,
      storage_byte_days bigint NOT NULL,
      input_tokens bigint NOT NULL,
      output_tokens bigint NOT NULL,
      images bigint NOT NULL,
      media_ms bigint NOT NULL,
      characters bigint NOT NULL,
      searches bigint NOT NULL,
      PRIMARY KEY (tenant, dimension, day, key)
    ) WITH (fillfactor = 80);

    -- Who a digest stands for, once the journal no longer says. The id is in JSON.
    CREATE TABLE gateway.usage_people (
      tenant text COLLATE "C" NOT NULL,
      person text COLLATE "C" NOT NULL,
      user_id text NOT NULL,
      PRIMARY KEY (tenant, person)
    );

    -- Apart from those of the tallies, which a release without usage moves on.
    CREATE TABLE gateway.usage_mark (up_to text COLLATE "C" NOT NULL);
    INSERT INTO gateway.usage_mark VALUES ('');
    CREATE TABLE gateway.usage_stragglers (record_id text COLLATE "C" PRIMARY KEY);

    CREATE TABLE gateway.usage_events (
      stream_id text COLLATE "C" NOT NULL,
      version int NOT NULL DEFAULT 1,
      tenant text COLLATE "C" NOT NULL,
      type text NOT NULL,
      at timestamptz NOT NULL,
      data text NOT NULL,
      traceparent text,
      person text COLLATE "C",
      digest text,
      PRIMARY KEY (stream_id, version)
    );
    ${outboxTablesSql('gateway.usage_events')}

    -- What each holder of a budget has spent in a period, kept whether or not a budget is set.
    CREATE TABLE gateway.budget_accounts (
      tenant text COLLATE "C" NOT NULL,
      renews_at timestamptz NOT NULL,
      period text COLLATE "C" NOT NULL,
      per text COLLATE "C" NOT NULL,
      key text COLLATE "C" NOT NULL,
      spent numeric NOT NULL,
      -- The largest budget that has been too small for a call.
      exhausted numeric,
      PRIMARY KEY (tenant, renews_at, period, per, key)
    ) WITH (fillfactor = 70);

    -- Whoever deletes a row here adds its call's cost to the accounts.
    CREATE TABLE gateway.budget_reservations (
      tenant text COLLATE "C" NOT NULL,
      id text COLLATE "C" NOT NULL,
      record_id text COLLATE "C" NOT NULL,
      agent_id text COLLATE "C" NOT NULL,
      person text COLLATE "C" NOT NULL,
      amount numeric NOT NULL,
      at timestamptz NOT NULL DEFAULT now(),
      PRIMARY KEY (tenant, id)
    ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);`,
};
