import type { Transaction } from '#event-store';
import { recordIdAt } from '../record-id.ts';

/** A record gets its id before it is committed, from a replica whose clock may be behind. */
const SETTLE_MS = 5 * 60_000;
const STEP_EVENTS_MAX = 100_000;

/** No call with an earlier record id is yet to be recorded. */
export const settledAt = (now: Date): string => recordIdAt(now.getTime() - SETTLE_MS);

/**
 * Has `count` take the next stretch of the journal, from the mark in a table, and move that mark.
 * Returns whether there is more before `end`.
 */
export async function stepFromMark(
  tx: Transaction,
  table: string,
  end: string,
  count: (from: string, to: string) => Promise<unknown>,
): Promise<boolean> {
  const [mark] = await tx.query<{ up_to: string }>(`SELECT up_to FROM ${table}`);
  const from = mark?.up_to ?? '';
  const [last] = await tx.query<{ stream_id: string }>(
    `SELECT stream_id FROM gateway.call_events WHERE stream_id >= $1 AND stream_id < $2
     ORDER BY stream_id OFFSET $3 LIMIT 1`,
    [from, end, STEP_EVENTS_MAX],
  );
  await count(from, last?.stream_id ?? (end > from ? end : from));
  return last !== undefined;
}
