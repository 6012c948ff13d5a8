import type { Migration } from '#event-store';

/**
 * A window keeps a count for each minute, with the time of that minute's last call, and forgets the
 * count an hour after that time. So a row stays small whatever the limit, no hour ever holds more
 * than the limit, and a call waits at most a minute longer than an exact window would make it.
 */
export const createRateWindows: Migration = {
  name: 'CreateRateWindows',
  at: '2026-12-25T07:01:00Z',
  sql: `
    CREATE TABLE gateway.rate_windows (
      scope text COLLATE "C" PRIMARY KEY,
      hourly_limit int NOT NULL,
      used int NOT NULL,
      -- How many calls the latest request was granted.
      granted int NOT NULL,
      times_ms bigint[] NOT NULL,
      counts int[] NOT NULL
    ) WITH (fillfactor = 50);

    CREATE FUNCTION gateway.slide_window(held gateway.rate_windows, asked gateway.rate_windows)
    RETURNS gateway.rate_windows LANGUAGE plpgsql IMMUTABLE AS $$
    DECLARE
      now_ms bigint := asked.times_ms[1];
      newest int;
    BEGIN
      WHILE held.times_ms[1] <= now_ms - 3600000 LOOP
        held.used := held.used - held.counts[1];
        held.times_ms := held.times_ms[2:];
        held.counts := held.counts[2:];
      END LOOP;
      held.hourly_limit := asked.hourly_limit;
      held.granted := greatest(least(asked.granted, asked.hourly_limit - held.used), 0);
      IF held.granted = 0 THEN RETURN held; END IF;
      held.used := held.used + held.granted;
      newest := cardinality(held.counts);
      IF held.times_ms[newest] / 60000 >= now_ms / 60000 THEN
        held.times_ms[newest] := greatest(held.times_ms[newest], now_ms);
        held.counts[newest] := held.counts[newest] + held.granted;
      ELSE
        held.times_ms := held.times_ms || now_ms;
        held.counts := held.counts || held.granted;
      END IF;
      RETURN held;
    END $$;

    CREATE FUNCTION gateway.window_opens_ms(held gateway.rate_windows)
    RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
    BEGIN
      FOR minute IN 1..cardinality(held.counts) LOOP
        held.used := held.used - held.counts[minute];
        IF held.used < held.hourly_limit THEN RETURN held.times_ms[minute] + 3600000; END IF;
      END LOOP;
      RETURN 0;
    END $$;

    -- Counts the calls at the given places against their scopes, earliest first, and returns those
    -- that did not fit. A limit of 0 is no limit.
    CREATE FUNCTION gateway.count_calls(places int[], scopes text[], limits text[])
    RETURNS TABLE (place int, retry_after_ms bigint) LANGUAGE plpgsql AS $$
    DECLARE
      now_ms bigint := extract(epoch FROM clock_timestamp()) * 1000;
    BEGIN
      RETURN QUERY
      WITH asked AS (
        SELECT scopes[at] COLLATE "C" AS scope, min(limits[at]::int) AS hourly_limit,
          array_agg(at) AS ats, least(count(*), min(limits[at]::int))::int AS calls
        FROM unnest(places) AS at WHERE limits[at] <> '0' GROUP BY 1
      ), counted AS (
        INSERT INTO gateway.rate_windows AS held
        SELECT scope, hourly_limit, calls, calls, ARRAY[now_ms], ARRAY[calls] FROM asked ORDER BY 1
        ON CONFLICT (scope) DO UPDATE SET (hourly_limit, used, granted, times_ms, counts) = (
          SELECT hourly_limit, used, granted, times_ms, counts
          FROM gateway.slide_window(held, excluded))
        RETURNING held.scope, held.granted, held.used >= held.hourly_limit AS is_full, held
      )
      SELECT unnest(ats[granted + 1:]), greatest(gateway.window_opens_ms(held) - now_ms, 1)
      FROM counted JOIN asked USING (scope) WHERE is_full;
    END $$;

    CREATE FUNCTION gateway.uncount_call(of_scope text) RETURNS void LANGUAGE sql AS $$
      UPDATE gateway.rate_windows
      SET used = used - 1, counts[cardinality(counts)] = counts[cardinality(counts)] - 1
      WHERE scope = of_scope
    $$;`,
};
