import type { Migration } from '#event-store';

export const createDeliveries: Migration = {
  name: 'CreateDeliveries',
  at: '2026-12-25T07:21:00Z',
  sql: `
    CREATE TABLE supervisor.deliveries (
      tenant text NOT NULL,
      id text NOT NULL,
      position bigint NOT NULL,
      agent_id text NOT NULL,
      channel text NOT NULL,
      person text NOT NULL,
      turn text NOT NULL,
      files text[] NOT NULL,
      state text NOT NULL,
      is_open boolean NOT NULL,
      ready_at_ms bigint NOT NULL,
      due_at_ms bigint,
      PRIMARY KEY (tenant, id)
    );
    CREATE UNIQUE INDEX ON supervisor.deliveries (tenant, position);
    CREATE INDEX ON supervisor.deliveries (tenant, position) WHERE is_open;
    CREATE INDEX ON supervisor.deliveries (tenant, turn);
    CREATE INDEX ON supervisor.deliveries (due_at_ms) WHERE due_at_ms IS NOT NULL;`,
};
