import type { Migration } from '#event-store';

/** The tables are small one moment and large the next, so plans must not depend on statistics. */
const BY_INDEX = `SET enable_seqscan = off SET enable_bitmapscan = off
  SET plan_cache_mode = force_generic_plan SET jit = off`;

/**
 * Each function takes many calls, a column to an array, and commits them in one round trip. They
 * subscript the arrays, since unnesting one copies it into a store of its own.
 */
export const createCallCommits: Migration = {
  name: 'CreateCallCommits',
  at: '2026-12-25T07:02:00Z',
  sql: `
    -- Returns the calls that it did not open, and why. Locks are taken in one order everywhere:
    -- call ids, then sessions, then tenants, each sorted.
    CREATE FUNCTION gateway.open_call_batch(
      record_ids text[], tenants text[], types text[], times text[], datas text[],
      traceparents text[], persons text[], digests text[], payloads text[],
      call_ids text[], agent_ids text[], run_ids text[], owners text[], deadlines text[],
      sessions text[], session_limits text[], tenant_limits text[]
    ) RETURNS TABLE (place int, obstacle text, retry_after_ms bigint)
    LANGUAGE plpgsql ${BY_INDEX} AS $$
    DECLARE
      claimed text[];
      places int[] := ARRAY(SELECT generate_subscripts(record_ids, 1));
    BEGIN
      WITH inserted AS (
        INSERT INTO gateway.call_ids
        SELECT tenants[at] COLLATE "C", call_ids[at] COLLATE "C", record_ids[at]
        FROM unnest(places) AS at ORDER BY 1, 2
        ON CONFLICT DO NOTHING RETURNING record_id)
      SELECT coalesce(array_agg(record_id), '{}') INTO claimed FROM inserted;
      IF cardinality(claimed) < cardinality(places) THEN
        obstacle := 'known';
        FOR place IN SELECT at FROM unnest(places) AS at WHERE record_ids[at] <> ALL(claimed) LOOP
          places := array_remove(places, place);
          RETURN NEXT;
        END LOOP;
      END IF;

      FOREACH obstacle IN ARRAY ARRAY['session', 'tenant'] LOOP
        CONTINUE WHEN '0' = ALL(CASE obstacle WHEN 'session' THEN session_limits ELSE tenant_limits END);
        FOR place, retry_after_ms IN SELECT * FROM gateway.count_calls(places,
          CASE obstacle WHEN 'session' THEN sessions ELSE tenants END,
          CASE obstacle WHEN 'session' THEN session_limits ELSE tenant_limits END)
        LOOP
          places := array_remove(places, place);
          DELETE FROM gateway.call_ids WHERE record_id = record_ids[place];
          IF obstacle = 'tenant' AND session_limits[place] <> '0' THEN
            PERFORM gateway.uncount_call(sessions[place]);
          END IF;
          RETURN NEXT;
        END LOOP;
      END LOOP;

      WITH appended AS (
        INSERT INTO gateway.call_events
        SELECT record_ids[at], 1, tenants[at], types[at], times[at]::timestamptz, datas[at],
          traceparents[at], persons[at], digests[at], payloads[at]
        FROM unnest(places) AS at
      ), opened AS (
        INSERT INTO gateway.open_calls
        SELECT record_ids[at], 1, tenants[at], agent_ids[at], run_ids[at], owners[at],
          deadlines[at]::timestamptz
        FROM unnest(places) AS at RETURNING record_id
      )
      INSERT INTO gateway.call_events_outbox (stream_ids, versions)
      SELECT array_agg(record_id), array_agg(1) FROM opened HAVING count(*) > 0;
    END $$;

    -- Returns the place and version of each outcome that it wrote. The other calls had one already,
    -- or had moved past the version that was expected of them.
    CREATE FUNCTION gateway.close_call_batch(
      record_ids text[], tenants text[], types text[], times text[], datas text[],
      traceparents text[], persons text[], digests text[], payloads text[],
      agent_ids text[], tools text[], outcomes text[], durations text[], expected_versions text[]
    ) RETURNS json LANGUAGE plpgsql ${BY_INDEX}
      SET enable_hashjoin = off SET enable_mergejoin = off AS $$
    DECLARE
      written json;
    BEGIN
      WITH closed AS (
        DELETE FROM gateway.open_calls AS open
        USING (SELECT at, record_ids[at] COLLATE "C" AS record_id
          FROM generate_subscripts(record_ids, 1) AS at ORDER BY 2) AS asked
        WHERE open.record_id = asked.record_id
          AND open.version = coalesce(expected_versions[at]::int, open.version)
        RETURNING at, open.record_id, open.version + 1 AS version
      ), appended AS (
        INSERT INTO gateway.call_events
        SELECT record_id, version, tenants[at], types[at], times[at]::timestamptz, datas[at],
          traceparents[at], persons[at], digests[at], payloads[at], agent_ids[at], tools[at],
          outcomes[at], durations[at]::bigint
        FROM closed
      ), marked AS (
        INSERT INTO gateway.call_events_outbox (stream_ids, versions)
        SELECT array_agg(record_id), array_agg(version) FROM closed HAVING count(*) > 0
      )
      SELECT coalesce(json_agg(ARRAY[at, version]), '[]') INTO written FROM closed;
      RETURN written;
    END $$;`,
};
