import type { Migration } from '#event-store';

export const createHeldCalls: Migration = {
  name: 'CreateHeldCalls',
  at: '2026-12-31T12:02:00Z',
  sql: `
    -- Calls that were held, until their callers have had the outcome.
    CREATE TABLE gateway.held_calls (
      tenant text NOT NULL,
      call_id text NOT NULL,
      fingerprint text NOT NULL,
      -- Whether a request with the same fingerprint is the same call.
      by_content boolean NOT NULL,
      held_at timestamptz NOT NULL DEFAULT now(),
      ended_at timestamptz,
      is_told boolean NOT NULL DEFAULT false,
      -- When it is next looked at.
      due_at timestamptz NOT NULL DEFAULT now(),
      PRIMARY KEY (tenant, call_id)
    );
    CREATE UNIQUE INDEX ON gateway.held_calls (tenant, fingerprint) WHERE by_content;
    CREATE INDEX ON gateway.held_calls (due_at);`,
};
