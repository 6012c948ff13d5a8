import type { Database, Transaction } from '#event-store';
import type { Subject } from '../erasure.ts';
import { stepFromMark } from '../history/mark.ts';
import { recordIdAt } from '../record-id.ts';
import { lockBudgets } from './budget-accounts.ts';
import {
  addLines,
  addToDays,
  DAY_MS,
  ERASED_PERSON,
  LINES_OF_STRAGGLERS,
  linesOfCallsWhere,
  linesOfReadings,
  MEASURES_SQL,
  userOfCall,
} from './lines.ts';

/** Held by whoever changes the days, so that no sum is added under a person who is being erased. */
export const USAGE_LOCK = 'gateway usage';

/** One statement sees one moment, so each call is either finished or open in it. */
const STEP_SQL = `
  WITH line AS (
    ${linesOfCallsWhere('stream_id >= $1 AND stream_id < $2')} UNION ALL ${LINES_OF_STRAGGLERS}),
  summed AS (${addLines('line')}),
  named AS (
    INSERT INTO gateway.usage_people SELECT * FROM (
      SELECT tenant, person, ${userOfCall('seen.record_id')} AS user_id
      FROM (SELECT tenant, person, max(stream_id) AS record_id FROM line GROUP BY 1, 2) AS seen
      WHERE person <> '' AND NOT EXISTS (
        SELECT FROM gateway.usage_people WHERE tenant = seen.tenant AND person = seen.person)
    ) AS found WHERE user_id IS NOT NULL),
  caught_up AS (
    DELETE FROM gateway.usage_stragglers AS straggler
    WHERE NOT EXISTS (SELECT FROM gateway.open_calls WHERE record_id = straggler.record_id)),
  still_open AS (
    INSERT INTO gateway.usage_stragglers
    SELECT record_id FROM gateway.open_calls WHERE record_id >= $1 AND record_id < $2)
  UPDATE gateway.usage_mark SET up_to = $2`;

const ERASE_SQL = `
  WITH theirs AS (
    DELETE FROM gateway.usage_days WHERE tenant = $1 AND dimension = 'user' AND key = $2
    RETURNING *),
  unnamed AS (DELETE FROM gateway.usage_people WHERE tenant = $1 AND person = $2),
  closed AS (DELETE FROM gateway.budget_accounts WHERE tenant = $1 AND per = 'user' AND key = $2),
  reserved AS (
    UPDATE gateway.budget_reservations SET person = $3 WHERE tenant = $1 AND person = $2),
  metered AS (UPDATE gateway.usage_events SET person = $3 WHERE tenant = $1 AND person = $2)
  ${addToDays(`SELECT tenant, dimension, day, $3::text, ${MEASURES_SQL} FROM theirs`)}`;

/** Sums the next stretch of the journal into its days. Returns whether there is more before `end`. */
export function countUsage(database: Database, end: string): Promise<boolean> {
  return database.transaction(async (tx) => {
    await tx.lock(USAGE_LOCK);
    await tx.query('SET LOCAL jit = off');
    return stepFromMark(tx, 'gateway.usage_mark', end, (from, to) =>
      tx.query(STEP_SQL, [from, to]),
    );
  });
}

/** Moves a person's sums to nobody's. Call it once their payloads are erased. */
export async function eraseUsage(database: Database, { tenant, person }: Subject): Promise<void> {
  await database.transaction(async (tx) => {
    await tx.lock(USAGE_LOCK);
    // Or a settlement that has read the person's account would write it back.
    await lockBudgets(tx, tenant);
    await tx.query(ERASE_SQL, [tenant, person, ERASED_PERSON]);
  });
}

/**
 * Has the days that the journal still holds counted again. Earlier ones are all that is left of
 * their calls, and stay. Until the gateway has caught up, a report counts the journal itself.
 */
export async function resetUsage(tx: Transaction): Promise<void> {
  await tx.lock(USAGE_LOCK);
  const [oldest] = await tx.query<{ day: number | null }>(
    'SELECT gateway.minute_of(min(stream_id)) / 1440 AS day FROM gateway.call_events',
  );
  const day = oldest?.day ?? undefined;
  if (day === undefined) return;
  await tx.query('DELETE FROM gateway.usage_days WHERE day >= $1', [day]);
  await tx.query('DELETE FROM gateway.usage_stragglers');
  await tx.query('UPDATE gateway.usage_mark SET up_to = $1', [recordIdAt(day * DAY_MS)]);
  const lines = `(${linesOfReadings('gateway.usage_events')} AND at >= $1) AS line`;
  await tx.query(addLines(lines), [new Date(day * DAY_MS)]);
}
