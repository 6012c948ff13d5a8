import { STRAGGLERS_SQL } from './tallies.ts';

const MATCHES = `($4::text[] IS NULL OR agent_id = ANY($4)) AND ($5::text IS NULL OR tool = $5)
  AND ($7::text[] IS NULL OR outcome = ANY($7))`;

const LINE = `stream_id AS record_id, agent_id, tool, 'finished' AS state, outcome, duration_ms, data`;

const FINISHED = `tenant = $1 AND outcome IS NOT NULL AND stream_id >= $2 AND stream_id < $3
  AND ($6::text IS NULL OR $6 = 'finished') AND ${MATCHES}`;

const SINCE_THE_MARK = `
  SELECT ${LINE} FROM gateway.call_events
  WHERE ${FINISHED} AND stream_id >= (SELECT up_to FROM gateway.tally_mark)
  ORDER BY stream_id DESC LIMIT $8`;

/** Reads only the stretches in which the tallies count a match, however rare matches are. */
const TALLIED = `
  SELECT line.* FROM (
    SELECT minute, min(first_id) AS first_id, max(last_id) AS last_id FROM gateway.call_counts
    WHERE tenant = $1 AND minute BETWEEN gateway.minute_of($2) AND gateway.minute_of($3)
      AND ($6 IS NULL OR $6 = 'finished') AND ${MATCHES}
    GROUP BY minute ORDER BY minute DESC LIMIT $8 + 1) AS stretch,
  LATERAL (
    SELECT ${LINE} FROM gateway.call_events
    WHERE ${FINISHED} AND stream_id BETWEEN first_id AND last_id
    ORDER BY stream_id DESC LIMIT $8) AS line
  ORDER BY minute DESC, record_id DESC LIMIT $8`;

const OPEN = `
  SELECT record_id, agent_id, data::json->>'tool', state, '', 0, data
  FROM gateway.open_calls,
    LATERAL (SELECT CASE WHEN owner IS NULL THEN 'awaiting_approval' ELSE 'running' END) AS now(state),
    LATERAL (SELECT data FROM gateway.call_events
      WHERE stream_id = record_id AND version = 1 LIMIT 1) AS opening
  WHERE tenant = $1 AND record_id >= $2 AND record_id < $3
    AND ($4 IS NULL OR agent_id = ANY($4)) AND ($5 IS NULL OR data::json->>'tool' = $5)
    AND ($6 IS NULL OR $6 = state) AND $7 IS NULL
  ORDER BY record_id DESC LIMIT $8`;

/** Takes the tenant, the first id, the id to stop before, agents, a tool, a state, outcomes, a size. */
export const LIST_SQL = `
  (${SINCE_THE_MARK})
  UNION (${TALLIED})
  UNION (SELECT ${LINE} FROM (${STRAGGLERS_SQL}) AS late WHERE ${FINISHED})
  UNION (${OPEN})
  ORDER BY record_id DESC LIMIT $8`;
