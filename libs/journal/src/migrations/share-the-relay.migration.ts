import type { Migration } from '#event-store';

/**
 * A trigger sorts commits into lanes, so that those of the release before are sorted too. That
 * release seals every commit that is no `refill`, so `refill` now marks all that need no seal.
 */
export const shareTheRelay: Migration = {
  name: 'ShareTheRelay',
  at: '2026-12-31T20:50:00Z',
  sql: `
    -- A row lives for a moment, so compressing it is a waste.
    ALTER TABLE gateway.call_events_outbox ADD COLUMN lane int, SET (toast_tuple_target = 8160);
    CREATE INDEX ON gateway.call_events_outbox (id) WHERE NOT refill;
    CREATE INDEX ON gateway.call_events_outbox (lane, id) WHERE refill;

    CREATE FUNCTION gateway.lane_of(record_id text) RETURNS int LANGUAGE sql IMMUTABLE AS $$
      SELECT strpos('123456789abcdef', substr(record_id, 21, 1))
    $$;

    CREATE FUNCTION gateway.sort_into_lanes() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE
      alike text := repeat('_', 20) || substr(NEW.stream_ids[1], 21, 1) || '%';
      record_id text;
    BEGIN
      NEW.lane := gateway.lane_of(NEW.stream_ids[1]);
      FOREACH record_id IN ARRAY NEW.stream_ids LOOP
        CONTINUE WHEN record_id LIKE alike;
        INSERT INTO gateway.call_events_outbox (stream_ids, versions, refill, at, lane)
        SELECT array_agg(stream_id ORDER BY place), array_agg(version ORDER BY place),
          NEW.refill, NEW.at, gateway.lane_of(stream_id)
        FROM unnest(NEW.stream_ids, NEW.versions) WITH ORDINALITY AS mark(stream_id, version, place)
        GROUP BY 5;
        RETURN NULL;
      END LOOP;
      RETURN NEW;
    END $$;
    CREATE TRIGGER sort_into_lanes BEFORE INSERT ON gateway.call_events_outbox
    FOR EACH ROW WHEN (NEW.lane IS NULL) EXECUTE FUNCTION gateway.sort_into_lanes();

    WITH waiting AS (DELETE FROM gateway.call_events_outbox RETURNING *)
    INSERT INTO gateway.call_events_outbox (stream_ids, versions, refill, at)
    SELECT stream_ids, versions, refill, at FROM waiting ORDER BY id;`,
};
