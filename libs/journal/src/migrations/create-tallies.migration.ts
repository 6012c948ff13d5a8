import type { Migration } from '#event-store';

export const createTallies: Migration = {
  name: 'CreateTallies',
  at: '2026-12-25T08:00:00Z',
  sql: `
    -- The minute, counted from 1970, in which a record began.
    CREATE FUNCTION gateway.minute_of(record_id text) RETURNS int
    LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
      SELECT (('x' || left(record_id, 8) || substr(record_id, 10, 4))::bit(48)::bigint / 60000)::int
    $$;

    CREATE TABLE gateway.call_counts (
      tenant text COLLATE "C" NOT NULL,
      minute int NOT NULL,
      agent_id text COLLATE "C" NOT NULL,
      tool text COLLATE "C" NOT NULL,
      outcome text COLLATE "C" NOT NULL,
      calls int NOT NULL,
      first_id text COLLATE "C" NOT NULL,
      last_id text COLLATE "C" NOT NULL
    );
    CREATE INDEX ON gateway.call_counts (tenant, minute);

    CREATE TABLE gateway.call_durations (
      tenant text COLLATE "C" NOT NULL,
      minute int NOT NULL,
      bin int NOT NULL,
      calls int NOT NULL
    );
    CREATE INDEX ON gateway.call_durations (tenant, minute);

    -- Every record before this mark is counted, or else is a straggler: it was open at the time.
    CREATE TABLE gateway.tally_mark (up_to text COLLATE "C" NOT NULL);
    INSERT INTO gateway.tally_mark VALUES ('');
    CREATE TABLE gateway.tally_stragglers (record_id text COLLATE "C" PRIMARY KEY);`,
};
