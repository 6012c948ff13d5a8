import { pause } from '#concurrency';
import {
  type Commit,
  COMMIT_COLUMNS,
  COMMITS_PER_ROUND_MAX,
  type Database,
  Outbox,
  type Taken,
  type Transaction,
} from '#event-store';
import { laneOf, LANES, leaveLane } from './record-id.ts';

const TABLE = 'gateway.call_events';
/** A commit that has waited so long is any replica's to take. */
const LATE_MS = 500;
const LOOK_MS = 500;
const DRAIN = { checks: 20, pauseMs: 100 };
const WITHDRAWN_COMMITS_MAX = 200;

/** The column's name is that of its first use: a refill needs no seal either. */
export const IS_SEALED = 'refill';

const lockOf = (name: string): string => `hashtextextended(${name}, 0)`;

/** The outbox is empty one moment and large the next, so plans must not depend on statistics. */
const SETTINGS = `set_config('enable_seqscan', 'off', true), set_config('lock_timeout', '1s', true),
  set_config('plan_cache_mode', 'force_generic_plan', true)`;
/** The release before takes this lock for itself, and then seals and publishes every lane. */
const MAY_WORK = `pg_try_advisory_xact_lock_shared(${lockOf(`'relay ${TABLE}'`)})`;

const SEALING_TURN_SQL = `
  SELECT ${SETTINGS},
    ${MAY_WORK} AND pg_try_advisory_xact_lock(${lockOf(`'seal ${TABLE}'`)}) AS is_ours`;
const PUBLISHING_TURN_SQL = `
  SELECT ${SETTINGS}, CASE
    WHEN NOT ${MAY_WORK} THEN 'later'
    WHEN NOT pg_try_advisory_xact_lock(${lockOf(`'lane ' || $1::int || ' of ${TABLE}'`)}) THEN 'taken'
    WHEN pg_try_advisory_xact_lock(${lockOf(`'publish ${TABLE}'`)}) THEN 'alone'
    WHEN pg_advisory_xact_lock_shared(${lockOf(`'publish ${TABLE}'`)}) IS NOT NULL THEN 'shared'
  END AS turn`;

/** A lane's commits are sealed oldest first, so none is published before an earlier one. */
const SEAL_SQL = `
  WITH sealed AS (
    UPDATE ${TABLE}_outbox SET ${IS_SEALED} = true WHERE id = ANY(ARRAY(
      SELECT id FROM ${TABLE}_outbox WHERE NOT ${IS_SEALED} AND (lane = ANY($1) OR (
        SELECT at < now() - interval '${LATE_MS} ms' FROM ${TABLE}_outbox
        WHERE NOT ${IS_SEALED} ORDER BY id LIMIT 1))
      ORDER BY id LIMIT ${COMMITS_PER_ROUND_MAX})) RETURNING *)
  SELECT lane, ${COMMIT_COLUMNS} FROM sealed ORDER BY id`;

const WAITING_LANES_SQL = `
  SELECT number AS lane FROM generate_series(0, ${LANES - 1}) AS number
  WHERE (SELECT at FROM ${TABLE}_outbox WHERE ${IS_SEALED} AND lane = number ORDER BY id LIMIT 1)
    <= now() - $1 * interval '1 ms'`;

/** It locks no commit without the tenant's events, which the sealer would have to wait for. */
const WITHDRAW_SQL = `
  WITH page AS (
    SELECT id FROM ${TABLE}_outbox WHERE id > $2 AND id <= $3
    ORDER BY id LIMIT ${WITHDRAWN_COMMITS_MAX}),
  withdrawn AS (
    UPDATE ${TABLE}_outbox SET (stream_ids, versions) = (
      SELECT coalesce(array_agg(stream_id ORDER BY place), '{}'),
        coalesce(array_agg(version ORDER BY place), '{}')
      FROM unnest(stream_ids, versions) WITH ORDINALITY AS mark(stream_id, version, place)
      WHERE $1 <> (
        SELECT tenant FROM ${TABLE} WHERE stream_id = mark.stream_id AND version = mark.version))
    WHERE id IN (TABLE page) AND EXISTS (
      SELECT FROM unnest(stream_ids) AS mark
      WHERE $1 = (SELECT tenant FROM ${TABLE} WHERE stream_id = mark LIMIT 1)))
  SELECT max(id) AS id FROM page`;

/**
 * A commit waits here to be sealed, and then to be published. All of a call's events lie in one
 * lane, which one replica publishes at a time. Each replica works on the lanes that it has written
 * to, whose events it still has in memory, and on any that is late.
 */
export class CallOutbox extends Outbox {
  private readonly unsealedLanes = new Set<number>();
  private readonly sealedLanes = new Set<number>();
  private lookedAtMs = -Infinity;

  constructor() {
    super({ name: TABLE, streamTypes: ['call'] });
  }

  noteWritten(recordId: string): void {
    this.unsealedLanes.add(laneOf(recordId));
  }

  /** Its events count as sealed once the transaction commits. Replicas take turns at this. */
  async takeUnsealed(tx: Transaction): Promise<Taken> {
    const [turn] = await tx.query<{ is_ours: boolean }>(SEALING_TURN_SQL, [], 'sealing_turn');
    if (!turn?.is_ours) return { rows: [], hasMore: this.unsealedLanes.size > 0 };
    const lanes = [...this.unsealedLanes];
    this.unsealedLanes.clear();
    const commits = await tx.query<Commit & { lane: number }>(SEAL_SQL, [lanes], 'seal_commits');
    tx.afterCommit(() => commits.forEach(({ lane }) => this.sealedLanes.add(lane)));
    const hasMore = commits.length === COMMITS_PER_ROUND_MAX;
    if (hasMore) for (const lane of lanes) this.unsealedLanes.add(lane);
    return { rows: await this.eventsOf(tx, commits), hasMore };
  }

  /** Takes from one lane, which then goes last, and leaves the others free. */
  override async take(tx: Transaction, hasNewRefill: boolean): Promise<Taken> {
    await this.lookForLanes(tx, hasNewRefill);
    const [lane] = this.sealedLanes;
    if (lane === undefined) return { rows: [], hasMore: false };
    this.sealedLanes.delete(lane);
    const turn = await this.askForTurn(tx, lane);
    if (turn === 'taken') leaveLane(lane);
    const taken =
      turn === 'alone' || turn === 'shared'
        ? await this.takeWhere(tx, `${IS_SEALED} AND lane = $2`, [lane])
        : { rows: [], hasMore: true };
    if (taken.hasMore) this.sealedLanes.add(lane);
    return { rows: taken.rows, hasMore: this.sealedLanes.size > 0, isShared: turn !== 'alone' };
  }

  private async askForTurn(tx: Transaction, lane: number): Promise<string | undefined> {
    const [row] = await tx.query<{ turn: string }>(PUBLISHING_TURN_SQL, [lane], 'publishing_turn');
    return row?.turn;
  }

  private async lookForLanes(tx: Transaction, hasNewRefill: boolean): Promise<void> {
    if (!hasNewRefill && performance.now() - this.lookedAtMs < LOOK_MS) return;
    this.lookedAtMs = performance.now();
    const waiting = await tx.query<{ lane: number }>(WAITING_LANES_SQL, [
      hasNewRefill ? 0 : LATE_MS,
    ]);
    for (const { lane } of waiting) this.sealedLanes.add(lane);
  }
}

/**
 * Sees to it that none of a tenant's events is sealed or published from now on. Those that wait get
 * a moment to go out. It yields after each short step.
 */
export async function* withdrawEvents(database: Database, tenant: string): AsyncGenerator<void> {
  const [newest] = await database.query<{ id: number | null }>(
    `SELECT max(id) AS id FROM ${TABLE}_outbox`,
  );
  const waiting = `SELECT FROM ${TABLE}_outbox WHERE id <= $1 LIMIT 1`;
  for (let check = 0; check < DRAIN.checks; check += 1) {
    if ((await database.query(waiting, [newest?.id])).length === 0) return;
    await pause(DRAIN.pauseMs);
  }
  for (let after: number | null | undefined = 0; typeof after === 'number';) {
    const values: unknown[] = [tenant, after, newest?.id];
    // It waits for whoever is at work on these commits, and is tried again after a deadlock.
    const [page] = await database.transaction((tx) =>
      tx.query<{ id: number | null }>(WITHDRAW_SQL, values),
    );
    after = page?.id;
    yield;
  }
}
