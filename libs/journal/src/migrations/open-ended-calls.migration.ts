import type { Migration } from '#event-store';

/** The function of this name with fewer arguments stays, since a rollout has both releases at work. */
export const openEndedCalls: Migration = {
  name: 'OpenEndedCalls',
  at: '2026-12-31T12:00:00Z',
  sql: `
    -- Returns the calls that it did not open, and why. A call that comes with an outcome is recorded
    -- whole, and is never open. Locks are taken in one order everywhere: call ids, then sessions,
    -- then tenants, each sorted. The tables are small one moment and large the next, so plans must
    -- not depend on statistics.
    CREATE FUNCTION gateway.open_call_batch(
      record_ids text[], tenants text[], types text[], times text[], datas text[],
      traceparents text[], persons text[], digests text[], payloads text[],
      call_ids text[], agent_ids text[], run_ids text[], owners text[], deadlines text[],
      sessions text[], session_limits text[], tenant_limits text[],
      end_times text[], end_datas text[], end_digests text[], end_payloads text[],
      tools text[], outcomes text[], durations text[]
    ) RETURNS TABLE (place int, obstacle text, retry_after_ms bigint) LANGUAGE plpgsql
    SET enable_seqscan = off SET enable_bitmapscan = off
    SET plan_cache_mode = force_generic_plan SET jit = off AS $$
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
          traceparents[at], persons[at], digests[at], payloads[at], NULL, NULL, NULL, NULL
        FROM unnest(places) AS at
        UNION ALL
        SELECT record_ids[at], 2, tenants[at], 'call.finished', end_times[at]::timestamptz,
          end_datas[at], traceparents[at], persons[at], end_digests[at], end_payloads[at],
          agent_ids[at], tools[at], outcomes[at], durations[at]::bigint
        FROM unnest(places) AS at WHERE outcomes[at] IS NOT NULL
        RETURNING stream_id, version
      ), opened AS (
        INSERT INTO gateway.open_calls
        SELECT record_ids[at], 1, tenants[at], agent_ids[at], run_ids[at], owners[at],
          deadlines[at]::timestamptz
        FROM unnest(places) AS at WHERE outcomes[at] IS NULL
      )
      INSERT INTO gateway.call_events_outbox (stream_ids, versions)
      SELECT array_agg(stream_id), array_agg(version)
      FROM (SELECT * FROM appended ORDER BY version) AS event HAVING count(*) > 0;
    END $$;`,
};
