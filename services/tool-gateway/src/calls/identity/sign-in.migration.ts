import type { Migration } from '#event-store';

export const createSignIns: Migration = {
  name: 'CreateSignIns',
  at: '2026-12-31T11:01:00Z',
  sql: `
    CREATE TABLE gateway.sign_ins (
      hash text PRIMARY KEY,
      subject text NOT NULL,
      tenant text NOT NULL,
      person text NOT NULL,
      claims text NOT NULL,
      expires_at timestamptz NOT NULL
    );
    CREATE INDEX ON gateway.sign_ins (subject);
    CREATE INDEX ON gateway.sign_ins (expires_at);`,
};
