import type { Migration } from '#event-store';

export const addQuestions: Migration = {
  name: 'AddQuestions',
  at: '2026-12-31T12:01:00Z',
  sql: `
    -- What a running call waits to be told. It is scrubbed, and goes with the answer or the call.
    ALTER TABLE gateway.open_calls ADD COLUMN input_id text, ADD COLUMN question text;`,
};
