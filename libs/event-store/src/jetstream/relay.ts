import type { Bus } from '#bus';
import { pause, Repeater } from '#concurrency';
import { gauge } from '#telemetry';
import type { Database, Transaction } from '../database/database.ts';
import type { EventTable, Outbox, Taken } from './outbox.ts';
import { publishAll } from './publish.ts';
import { purge, takeOwedPurges } from './purges.ts';
import { ensureStream } from './streams.ts';

const POLL_MS = 1_000;
const STREAM_CHECK_MS = 3_000;
const TURN_WAIT_MS = 25;
const REFILL_PAGE_SIZE = 1_000;

/**
 * Publishes a table's events to JetStream, at least once. It empties an outbox rather than follow
 * a position, since positions are not in commit order. A JetStream stream that was wiped is filled
 * again from the table.
 */
export class Relay {
  private static readonly refused = new Set<Relay>();
  private readonly repeater: Repeater;
  private readonly table: EventTable;
  private streamsCheckedAt = -Infinity;
  private refill: 'none' | 'possible' | 'queued' = 'none';
  private withdrawGauge?: () => void;

  constructor(
    private readonly database: Database,
    private readonly bus: Bus,
    private readonly outbox: Outbox,
    private readonly replicas = 1,
  ) {
    this.table = outbox.table;
    this.repeater = new Repeater(`Relaying ${this.table.name}`, POLL_MS, () => this.round());
  }

  /** Whether NATS answers a relay of this process, and JetStream does not take its events. */
  static get isAnyRefused(): boolean {
    return Relay.refused.size > 0;
  }

  get isRefused(): boolean {
    return Relay.refused.has(this);
  }

  get hasStreams(): boolean {
    return this.table.streamTypes.length > 0;
  }

  start(): void {
    this.repeater.start();
    this.withdrawGauge = gauge(
      'toolplane.outbox.lag.seconds',
      'The age of the oldest event that JetStream does not have yet',
      async (observe) => observe(await this.lagSeconds(), { table: this.table.name }),
    );
  }

  /** Call after a commit. */
  wake(): void {
    this.repeater.wake();
  }

  async stop(): Promise<void> {
    this.withdrawGauge?.();
    await this.repeater.stop();
    Relay.refused.delete(this);
  }

  private async round(): Promise<boolean> {
    if (!this.bus.isConnected) return false;
    try {
      const hasMore = await this.relay();
      Relay.refused.delete(this);
      return hasMore;
    } catch (error) {
      this.streamsCheckedAt = -Infinity;
      throw error;
    }
  }

  /** Returns whether more may be waiting. */
  private async relay(): Promise<boolean> {
    if (performance.now() - this.streamsCheckedAt > STREAM_CHECK_MS) {
      await this.tendStreams((tx) => this.checkStreams(tx));
    }
    // Another replica is at it, and may not have made the streams yet.
    if (this.streamsCheckedAt === -Infinity) return false;
    const { rows, hasMore } = await this.database.transaction((tx) => this.publishOutbox(tx));
    if (hasMore && rows.length === 0) await pause(TURN_WAIT_MS);
    if (hasMore || this.refill === 'none') return hasMore;
    this.refill = (await this.tendStreams((tx) => this.queueRefill(tx))) ? 'queued' : 'none';
    return this.refill === 'queued';
  }

  /** Does nothing while another replica tends them. */
  private tendStreams<Value>(work: (tx: Transaction) => Promise<Value>): Promise<Value | false> {
    return this.database.transaction(
      async (tx) => (await tx.tryLock(`streams of ${this.table.name}`)) && work(tx),
    );
  }

  private ask<Value>(request: Promise<Value>): Promise<Value> {
    return request.catch((error: unknown) => {
      if (this.bus.isConnected) Relay.refused.add(this);
      throw error;
    });
  }

  private async checkStreams(tx: Transaction): Promise<void> {
    const { name, streamTypes } = this.table;
    for (const streamType of streamTypes) {
      const epoch = await this.ask(ensureStream(this.bus.connection, streamType, this.replicas));
      await tx.query(
        `INSERT INTO ${name}_relayed AS known (stream_type, epoch) VALUES ($1, $2)
         ON CONFLICT (stream_type) DO UPDATE
         SET epoch = $2, refill_stream_id = '', refill_version = 0 WHERE known.epoch <> $2`,
        [streamType, epoch],
      );
      for (const owed of await takeOwedPurges(tx, name, streamType)) {
        await this.ask(purge(this.bus.connection, owed));
      }
    }
    if (this.refill === 'none') this.refill = 'possible';
    this.streamsCheckedAt = performance.now();
  }

  private async publishOutbox(tx: Transaction): Promise<Taken> {
    const taken = await this.outbox.take(tx, this.refill === 'queued');
    if (this.refill === 'queued') this.refill = 'possible';
    await this.ask(publishAll(this.bus.connection, this.bus.name, taken));
    return taken;
  }

  /** Puts the next page of a wiped stream's events in the outbox. Returns whether there was one. */
  private async queueRefill(tx: Transaction): Promise<boolean> {
    const { name } = this.table;
    const advanced = await tx.query(
      `WITH wiped AS (SELECT * FROM ${name}_relayed WHERE refill_stream_id IS NOT NULL LIMIT 1),
       page AS (
         SELECT event.* FROM wiped, LATERAL (
           SELECT stream_id, version FROM ${name}
           WHERE (stream_id, version) > (refill_stream_id, refill_version)
             AND starts_with(type, stream_type || '.')
           ORDER BY stream_id, version LIMIT $1) AS event),
       queued AS (
         INSERT INTO ${name}_outbox (stream_ids, versions, refill)
         SELECT array_agg(stream_id), array_agg(version), true FROM page HAVING count(*) > 0)
       UPDATE ${name}_relayed SET (refill_stream_id, refill_version) =
         (SELECT stream_id, version FROM page ORDER BY stream_id DESC, version DESC LIMIT 1)
       WHERE stream_type IN (SELECT stream_type FROM wiped) RETURNING stream_type`,
      [REFILL_PAGE_SIZE],
    );
    return advanced.length > 0;
  }

  private async lagSeconds(): Promise<number> {
    const [oldest] = await this.database.query<{ seconds: number }>(
      `SELECT extract(epoch FROM now() - at)::float8 AS seconds
       FROM ${this.table.name}_outbox ORDER BY id LIMIT 1`,
    );
    return oldest?.seconds ?? 0;
  }
}
