import { type Migration, outboxTablesSql } from '#event-store';

export const createJournal: Migration = {
  name: 'CreateJournal',
  at: '2026-12-25T07:00:00Z',
  sql: `
    -- A call's stream id is its record id, so all of its events lie in the partition of one day.
    CREATE TABLE gateway.call_events (
      stream_id text COLLATE "C" NOT NULL,
      version int NOT NULL,
      tenant text COLLATE "C" NOT NULL,
      type text NOT NULL,
      at timestamptz NOT NULL,
      data text NOT NULL,
      traceparent text,
      person text,
      digest text,
      -- The only column that ever changes: erasing a person's data clears it.
      payload text,
      -- Copied from the data of a stream's last event, for listing and charts.
      agent_id text,
      tool text,
      outcome text,
      duration_ms bigint,
      PRIMARY KEY (stream_id, version)
    ) PARTITION BY RANGE (stream_id);
    CREATE INDEX ON gateway.call_events (tenant, stream_id) WHERE outcome IS NOT NULL;
    ${outboxTablesSql('gateway.call_events')}

    -- A partitioned table cannot keep a call id unique from one day to the next.
    CREATE TABLE gateway.call_ids (
      tenant text COLLATE "C" NOT NULL,
      call_id text COLLATE "C" NOT NULL,
      record_id text COLLATE "C" NOT NULL,
      PRIMARY KEY (tenant, call_id)
    );
    CREATE INDEX ON gateway.call_ids (record_id);

    -- Whoever deletes a call's row here writes its outcome. A held call has no owner.
    CREATE TABLE gateway.open_calls (
      record_id text COLLATE "C" PRIMARY KEY,
      version int NOT NULL,
      tenant text NOT NULL,
      agent_id text NOT NULL,
      run_id text,
      owner text,
      deadline timestamptz NOT NULL,
      progress text
    ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);

    CREATE TABLE gateway.owners (id text PRIMARY KEY, expires_at timestamptz NOT NULL);`,
};
