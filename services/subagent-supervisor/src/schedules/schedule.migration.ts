import type { Migration } from '#event-store';

export const createSchedules: Migration = {
  name: 'CreateSchedules',
  at: '2026-12-25T07:40:00Z',
  sql: `
    CREATE TABLE supervisor.schedules (
      tenant text NOT NULL,
      id text NOT NULL,
      kind text NOT NULL,
      agent_id text NOT NULL,
      owner text NOT NULL,
      is_live boolean NOT NULL,
      created_at_ms bigint NOT NULL,
      -- Set while it waits for its time, and run_id while it waits for its run.
      due_at_ms bigint,
      run_id text,
      PRIMARY KEY (tenant, id)
    );
    CREATE INDEX ON supervisor.schedules (tenant, agent_id, owner) WHERE is_live;
    CREATE INDEX ON supervisor.schedules (due_at_ms) WHERE due_at_ms IS NOT NULL;
    CREATE INDEX ON supervisor.schedules (tenant, run_id) WHERE run_id IS NOT NULL;
    CREATE INDEX ON supervisor.runs (tenant, reference, position) WHERE kind IN ('cron', 'heartbeat');`,
};
