import { type Clock, Repeater } from '#concurrency';
import type { Database, Transaction } from '#event-store';
import { pruneBudgetAccounts } from '../usage/budget-accounts.ts';
import { countUsage } from '../usage/usage-days.ts';
import { pruneUsageEvents } from '../usage/usage-events.ts';
import { settledAt, stepFromMark } from './mark.ts';
import { UNTIMED_OUTCOMES } from './outcomes.ts';

const LOCK = 'gateway tallies';
const ROUND_MS = 60_000;
const BINS_PER_DOUBLING = 4;

export const BIN_SQL = `floor(ln(greatest(duration_ms, 0) + 1.0::float8) / ln(2) * ${BINS_PER_DOUBLING})::int`;

export const durationOfBin = (bin: number): number => 2 ** ((bin + 0.5) / BINS_PER_DOUBLING) - 1;

const LINE = 'tenant, stream_id, agent_id, tool, outcome, duration_ms';

/** The finished calls before the mark that the tallies lack. */
export const STRAGGLERS_SQL = `
  SELECT event.* FROM gateway.tally_stragglers, LATERAL (
    SELECT ${LINE}, data FROM gateway.call_events
    WHERE stream_id = record_id AND outcome IS NOT NULL LIMIT 1) AS event`;

/** One statement sees one moment, so each call is either finished or open in it. */
const STEP_SQL = `
  WITH late AS (${STRAGGLERS_SQL}),
  finished AS (
    SELECT ${LINE} FROM gateway.call_events
    WHERE stream_id >= $1 AND stream_id < $2 AND outcome IS NOT NULL
    UNION ALL SELECT ${LINE} FROM late),
  counts AS (
    INSERT INTO gateway.call_counts
    SELECT tenant, gateway.minute_of(stream_id), agent_id, tool, outcome,
      count(*), min(stream_id), max(stream_id)
    FROM finished GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2),
  durations AS (
    INSERT INTO gateway.call_durations
    SELECT tenant, gateway.minute_of(stream_id), ${BIN_SQL}, count(*)
    FROM finished WHERE outcome <> ALL($3) GROUP BY 1, 2, 3 ORDER BY 1, 2),
  caught_up AS (
    DELETE FROM gateway.tally_stragglers WHERE record_id IN (SELECT stream_id FROM late)),
  still_open AS (
    INSERT INTO gateway.tally_stragglers
    SELECT record_id FROM gateway.open_calls WHERE record_id >= $1 AND record_id < $2)
  UPDATE gateway.tally_mark SET up_to = $2`;

const OLDEST_MINUTE = '(SELECT gateway.minute_of(min(stream_id)) FROM gateway.call_events)';
const PRUNE_ROUND_MS = 3_600_000;

/**
 * Counts the journal by the minute, behind the calls and at no cost to them. Charts add the counts
 * up, and a filtered list reads from them where to look. It sums usage by the day too.
 */
export class Tallies {
  private readonly counting = new Repeater('Counting calls', ROUND_MS, () => this.step());
  private readonly pruning = new Repeater('Pruning counts', PRUNE_ROUND_MS, () => this.prune());

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  start(): void {
    this.counting.start();
    this.pruning.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.counting.stop(), this.pruning.stop()]);
  }

  /** Returns whether there is more to count. */
  async step(): Promise<boolean> {
    const settled = settledAt(this.clock.now());
    const hasMore = await this.database.transaction(
      async (tx) =>
        (await tx.tryLock(LOCK)) &&
        stepFromMark(tx, 'gateway.tally_mark', settled, (from, to) =>
          tx.query(STEP_SQL, [from, to, UNTIMED_OUTCOMES]),
        ),
    );
    return (await countUsage(this.database, settled)) || hasMore;
  }

  private async prune(): Promise<void> {
    for (const table of ['call_counts', 'call_durations']) {
      await this.database.query(`DELETE FROM gateway.${table} WHERE minute < ${OLDEST_MINUTE}`);
    }
    await pruneUsageEvents(this.database);
    await pruneBudgetAccounts(this.database);
  }
}

/** The gateway then counts the journal again. Until it has, readers count the journal itself. */
export async function resetTallies(tx: Transaction): Promise<void> {
  await tx.lock(LOCK);
  for (const table of ['call_counts', 'call_durations', 'tally_stragglers']) {
    await tx.query(`DELETE FROM gateway.${table}`);
  }
  await tx.query(`UPDATE gateway.tally_mark SET up_to = ''`);
}
