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
      filled gateway.rate_windows;
    BEGIN
      FOR filled IN
        WITH counted AS (
          INSERT INTO gateway.rate_windows AS held
          SELECT scope, hourly_limit, calls, calls, ARRAY[now_ms], ARRAY[calls] FROM (
            SELECT scopes[at] COLLATE "C" AS scope, min(limits[at]::int) AS hourly_limit,
              least(count(*), min(limits[at]::int))::int AS calls
            FROM unnest(places) AS at WHERE limits[at] <> '0' GROUP BY 1 ORDER BY 1) AS asked
          ON CONFLICT (scope) DO UPDATE SET (hourly_limit, used, granted, times_ms, counts) = (
            -- Most calls fall in a minute that has its count, and in a window that has room.
            SELECT excluded.hourly_limit, held.used + excluded.used, excluded.used,
              trim_array(held.times_ms, 1) || now_ms,
              trim_array(held.counts, 1) || held.counts[cardinality(held.counts)] + excluded.used
            WHERE held.used + excluded.used < excluded.hourly_limit
              AND held.times_ms[cardinality(held.counts)] BETWEEN now_ms - now_ms % 60000 AND now_ms
            UNION ALL
            SELECT hourly_limit, used, granted, times_ms, counts
            FROM gateway.slide_window(held, excluded) LIMIT 1)
          RETURNING held.*)
        SELECT * FROM counted WHERE used >= hourly_limit
      LOOP
        RETURN QUERY SELECT at, greatest(gateway.window_opens_ms(filled) - now_ms, 1)
        FROM unnest(places) AS at WHERE scopes[at] = filled.scope AND limits[at] <> '0'
        ORDER BY at OFFSET filled.granted;
      END LOOP;
    END $$;

    CREATE FUNCTION gateway.uncount_call(of_scope text) RETURNS void LANGUAGE sql AS $$
      UPDATE gateway.rate_windows
      SET used = used - 1, counts[cardinality(counts)] = counts[cardinality(counts)] - 1
      WHERE scope = of_scope
    $$;`,
};
