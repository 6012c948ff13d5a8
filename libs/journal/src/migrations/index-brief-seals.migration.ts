import type { Migration } from '#event-store';

/** It comes before the migrations that make calls wait, since it reads every seal. */
export const indexBriefSeals: Migration = {
  name: 'IndexBriefSeals',
  at: '2026-12-31T08:00:00Z',
  sql: `
    -- Keeps the relay of the release before away, with which the migrations could deadlock.
    SELECT pg_advisory_xact_lock(hashtextextended('relay gateway.call_events', 0));

    -- Adding to an index of ranges costs more than all the rest of a seal. Nearly every seal spans
    -- a moment, and can be found by its end alone.
    CREATE INDEX ON gateway.audit_seals (last_ms) WHERE last_ms - first_ms <= 10000;
    CREATE INDEX audit_seals_long_idx ON gateway.audit_seals
    USING gist (int8range(first_ms, last_ms, '[]')) WHERE last_ms - first_ms > 10000;
    DROP INDEX gateway.audit_seals_int8range_idx;`,
};
