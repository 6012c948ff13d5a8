import type { Units } from '#contracts';

export const DAY_MS = 24 * 3_600_000;

/** Takes the place of an erased person's digest, and of their name in a report. No digest is like it. */
export const ERASED_PERSON = '(erased)';

const UNITS = [
  'cpu_ms',
  'wall_ms',
  'storage_byte_days',
  'input_tokens',
  'output_tokens',
  'images',
  'media_ms',
  'characters',
  'searches',
] satisfies (keyof Units)[];

const MEASURES = ['calls', 'cost', ...UNITS];

export const MEASURES_SQL = MEASURES.join(', ');

export const SUMS_SQL = MEASURES.map(
  (name) => `coalesce(sum(${name}), 0)${name === 'cost' ? '' : '::bigint'} AS ${name}`,
).join(', ');

/** Most calls are free and use no unit, and their data is not parsed. */
const CHARGE_COLUMNS = [
  `coalesce((CASE WHEN data LIKE '%"cost":%' THEN data::json->>'cost' END)::numeric, 0) AS cost`,
  ...UNITS.map(
    (unit) => `coalesce((CASE WHEN data LIKE '%"${unit}":%'
      THEN data::json->'usage'->>'${unit}' END)::bigint, 0) AS ${unit}`,
  ),
].join(', ');

/**
 * A line of usage for each call among `events` that ran. A held call that ends as its second event
 * never did. Erasure leaves a call's digest of its person, and clears its payload.
 */
const linesOfCalls = (events: string): string => `
  SELECT stream_id, tenant, gateway.minute_of(stream_id) / 1440 AS day, tool, agent_id,
    CASE WHEN payload IS NULL THEN '${ERASED_PERSON}' ELSE coalesce(person, '') END AS person,
    1 AS calls, ${CHARGE_COLUMNS}
  FROM ${events} AND outcome IS NOT NULL AND type = 'call.finished'
    AND (outcome = 'ok' OR version > 2 OR 'call.held' <> (
      SELECT type FROM gateway.call_events WHERE stream_id = event.stream_id AND version = 1))`;

export const linesOfCallsWhere = (condition: string): string =>
  linesOfCalls(`gateway.call_events AS event WHERE ${condition}`);

/** Of the calls before the mark that have finished since it passed them. */
export const LINES_OF_STRAGGLERS = `
  SELECT line.* FROM gateway.usage_stragglers,
    LATERAL (${linesOfCallsWhere('stream_id = record_id')} LIMIT 1) AS line`;

/** `events` has the columns of the table of usage events. */
export const linesOfReadings = (events: string): string => `
  SELECT tenant, floor(extract(epoch FROM at) / 86400)::int AS day, data::json->>'tool' AS tool,
    data::json->>'agent_id' AS agent_id, person, 0 AS calls, ${CHARGE_COLUMNS}
  FROM ${events} WHERE type = 'usage.metered'`;

/** `rows` is a query with the columns of the table of days, and no key twice. */
export const addToDays = (rows: string): string => `
  INSERT INTO gateway.usage_days AS known ${rows} ORDER BY 1, 2, 3, 4
  ON CONFLICT (tenant, dimension, day, key) DO UPDATE
  SET ${MEASURES.map((name) => `${name} = known.${name} + excluded.${name}`).join(', ')}`;

export const addLines = (lines: string): string =>
  addToDays(`
    SELECT tenant,
      CASE WHEN tool IS NOT NULL THEN 'tool' WHEN person IS NULL THEN 'agent' ELSE 'user' END,
      day, coalesce(tool, agent_id, person), ${SUMS_SQL}
    FROM ${lines} GROUP BY tenant, day, GROUPING SETS (tool, agent_id, person)`);

/**
 * The user of a call, in JSON. The caller comes first in a payload, which is not parsed, since
 * Postgres refuses JSON that holds an escaped NUL.
 */
export const userOfCall = (recordId: string): string => String.raw`(
  SELECT substring(payload FROM '"user_id":("(?:[^"\\]|\\.)*")')
  FROM gateway.call_events WHERE stream_id = ${recordId} AND version = 1)`;
