import type { Migration } from '#event-store';

export const createShownRedactions: Migration = {
  name: 'CreateShownRedactions',
  at: '2026-12-31T08:57:00Z',
  sql: `
    CREATE TABLE knowledge.shown_redactions (
      -- A keyed digest of tenant, agent, user and session.
      session text PRIMARY KEY,
      at timestamptz NOT NULL DEFAULT now()
    );
    CREATE INDEX ON knowledge.shown_redactions (at);`,
};
