import { AckPolicy, type ConsumerMessages, jetstreamManager, type JsMsg } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import type { Bus } from '#bus';
import { Repeater } from '#concurrency';
import { inSpan, log, SpanKind } from '#telemetry';
import type { Database, Sql, Transaction } from '../database/database.ts';
import { type CloudEvent, jetStreamNameOf } from './cloud-event.ts';
import { isMissingStream } from './streams.ts';

const RETRY_MS = 500;
const FETCH_SIZE_MAX = 32;
const FETCH_MS_MAX = 2_000;
/** How long an event that a dead replica had taken waits before another gets it. */
const ACK_WAIT_MS = 5_000;
const REDELIVERY_MS_MAX = 30_000;
const PRUNE_SIZE_MAX = 5_000;

export interface Subscriber<Data = unknown> {
  /** Replicas that share the name share the events. Letters, digits, `-` and `_`. */
  name: string;
  /** The subscriber's own schema, which remembers what was handled. */
  schema: string;
  streamType: string;
  /** Left out: every event of the stream type. */
  event?: string;
  /**
   * Takes effect once for each event, until `pruneHandledEvents` forgets it: a stream that is filled
   * again may then bring it back. After a failure, events may come out of order.
   */
  handle(tx: Transaction, event: CloudEvent<Data>): Promise<void>;
}

/** An event's id starts with its stream type and its tenant. */
export async function forgetHandledEvents(sql: Sql, schema: string, tenant: string): Promise<void> {
  await sql.query(`DELETE FROM ${schema}.handled_events WHERE split_part(event_id, '/', 2) = $1`, [
    tenant,
  ]);
}

/** An event's id ends with its time. Returns how many were forgotten, and so whether more may be. */
export async function pruneHandledEvents(sql: Sql, schema: string, before: Date): Promise<number> {
  const rows = await sql.query(
    `DELETE FROM ${schema}.handled_events WHERE ctid = ANY(ARRAY(
       SELECT ctid FROM ${schema}.handled_events WHERE split_part(event_id, '/', -1)::bigint < $1
       LIMIT $2)) RETURNING 1`,
    [before.getTime(), PRUNE_SIZE_MAX],
  );
  return rows.length;
}

/** Hands another service's events to a subscriber. One that fails is tried until it succeeds. */
export class EventConsumer<Data = unknown> {
  private readonly repeater: Repeater;
  private fetching?: ConsumerMessages;
  private stopped = false;

  constructor(
    private readonly database: Database,
    private readonly bus: Bus,
    private readonly subscriber: Subscriber<Data>,
  ) {
    this.repeater = new Repeater(`Consumer ${subscriber.name}`, RETRY_MS, () => this.round());
  }

  start(): void {
    this.repeater.start();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    const stopping = this.repeater.stop();
    this.fetching?.stop();
    await stopping;
  }

  private async round(): Promise<boolean> {
    if (!this.bus.isConnected) return false;
    const { name, streamType, event = '*' } = this.subscriber;
    const manager = await jetstreamManager(this.bus.connection, { checkAPI: false });
    // Made anew in every round, since a wiped stream takes its consumers with it.
    const info = await manager.consumers
      .add(jetStreamNameOf(streamType), {
        durable_name: name,
        filter_subject: `toolplane.events.*.${streamType}.${event}`,
        ack_policy: AckPolicy.Explicit,
        ack_wait: nanos(ACK_WAIT_MS),
      })
      .catch((error: unknown) => {
        if (!isMissingStream(error)) throw error;
      });
    if (!info) return false;
    const consumer = manager.jetstream().consumers.getConsumerFromInfo(info);
    this.fetching = await consumer.fetch({ max_messages: FETCH_SIZE_MAX, expires: FETCH_MS_MAX });
    if (this.stopped) this.fetching.stop();
    for await (const message of this.fetching) await this.deliver(message);
    return true;
  }

  private async deliver(message: JsMsg): Promise<void> {
    try {
      const event = message.json<CloudEvent<Data>>();
      const options = { kind: SpanKind.CONSUMER, parent: { traceparent: event.traceparent } };
      await inSpan(`process ${event.type}`, options, () => this.handleOnce(event));
      message.ack();
    } catch (error) {
      log.warn({ error, subject: message.subject }, 'An event was not handled; it will come again');
      message.nak(Math.min(RETRY_MS * message.info.deliveryCount, REDELIVERY_MS_MAX));
    }
  }

  private handleOnce(event: CloudEvent<Data>): Promise<void> {
    const { name, schema } = this.subscriber;
    return this.database.transaction(async (tx) => {
      const fresh = await tx.query(
        `INSERT INTO ${schema}.handled_events VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1`,
        [name, event.id],
      );
      if (fresh.length > 0) await this.subscriber.handle(tx, event);
    });
  }
}
