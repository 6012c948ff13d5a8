import type { Migration } from '#event-store';

export const createSessions: Migration = {
  name: 'CreateSessions',
  at: '2026-12-25T07:22:00Z',
  sql: `
    -- Ids, owners, persons and labels are keyed digests. Details and content are sealed.
    CREATE TABLE supervisor.sessions (
      tenant text NOT NULL,
      id text NOT NULL,
      agent_id text NOT NULL,
      owner text NOT NULL,
      person text NOT NULL,
      label text NOT NULL,
      details text,
      message_count bigint NOT NULL DEFAULT 0,
      input_tokens bigint NOT NULL DEFAULT 0,
      output_tokens bigint NOT NULL DEFAULT 0,
      compactions bigint NOT NULL DEFAULT 0,
      append_ids text[] NOT NULL DEFAULT '{}',
      updated_at timestamptz NOT NULL,
      PRIMARY KEY (tenant, id)
    );
    CREATE INDEX ON supervisor.sessions (tenant, agent_id, owner, updated_at);
    CREATE INDEX ON supervisor.sessions (tenant, person);

    CREATE TABLE supervisor.session_messages (
      tenant text NOT NULL,
      session_id text NOT NULL,
      position bigint NOT NULL,
      person text NOT NULL,
      role text NOT NULL,
      content text NOT NULL,
      PRIMARY KEY (tenant, session_id, position)
    );
    CREATE INDEX ON supervisor.session_messages (tenant, person);`,
};
