import type { Migration } from '#event-store';

export const createRuns: Migration = {
  name: 'CreateRuns',
  at: '2026-12-25T07:20:00Z',
  sql: `
    CREATE TABLE supervisor.runs (
      tenant text NOT NULL,
      id text NOT NULL,
      position bigint NOT NULL,
      kind text NOT NULL,
      agent_id text NOT NULL,
      session text NOT NULL,
      owner text NOT NULL,
      person text NOT NULL,
      reference text NOT NULL,
      parent_run_id text NOT NULL,
      parent_agent_id text NOT NULL,
      parent_session text NOT NULL,
      depth int NOT NULL,
      state text NOT NULL,
      attempt int NOT NULL,
      is_open boolean NOT NULL,
      archived boolean NOT NULL,
      serves text[] NOT NULL,
      stopped_by text NOT NULL,
      ready_at_ms bigint NOT NULL,
      heard_at_ms bigint NOT NULL,
      due_at_ms bigint,
      PRIMARY KEY (tenant, id)
    );
    CREATE UNIQUE INDEX ON supervisor.runs (tenant, position);
    CREATE INDEX ON supervisor.runs (tenant, position) WHERE is_open;
    CREATE INDEX ON supervisor.runs (tenant, session) WHERE is_open;
    CREATE INDEX ON supervisor.runs (tenant, parent_run_id);
    CREATE INDEX ON supervisor.runs (tenant, parent_session) WHERE kind = 'subagent' AND NOT archived;
    CREATE INDEX ON supervisor.runs (due_at_ms) WHERE due_at_ms IS NOT NULL;

    -- Until when some agent loop is known to be claiming. An empty agent_id stands for all.
    CREATE TABLE supervisor.loops (
      tenant text NOT NULL,
      agent_id text NOT NULL,
      until_ms bigint NOT NULL,
      PRIMARY KEY (tenant, agent_id)
    );

    -- Calls that are waiting to collect the results of these runs themselves.
    CREATE TABLE supervisor.waits (
      tenant text NOT NULL,
      record_id text NOT NULL,
      run_ids text[] NOT NULL,
      started_at_ms bigint NOT NULL,
      held_until_ms bigint NOT NULL,
      PRIMARY KEY (tenant, record_id)
    );`,
};
