import type { PubAck } from '@nats-io/jetstream';
import { createInbox, type MsgHdrs, type NatsConnection } from '@nats-io/transport-node';
import { within } from '#concurrency';
import { eventIdOf, type EventRow, streamTypeOf, subjectOf, toCloudEvent } from './cloud-event.ts';
import type { Taken } from './outbox.ts';

const ACKNOWLEDGE_MS_MAX = 5_000;

type Acknowledgement = PubAck & { error?: { description: string } };

/**
 * Publishes the events and waits until JetStream has stored them all. While one relay alone writes to
 * a stream, and the first and the last event are as far apart there as they are here, those between
 * have arrived too. Otherwise each asks for its own acknowledgement.
 */
export async function publishAll(
  connection: NatsConnection,
  service: string,
  { rows, isShared }: Taken,
): Promise<void> {
  const [first, last] = [rows[0], rows.at(-1)];
  if (!first || !last) return;
  const prefix = `${streamTypeOf(first)}.`;
  if (!isShared && first !== last && rows.every(({ type }) => type.startsWith(prefix))) {
    const [from, to] = await publish(connection, service, rows, new Set([first, last]));
    const fresh = from && to && !from.duplicate && !to.duplicate;
    if (fresh && to.seq - from.seq === rows.length - 1) return;
  }
  await publish(connection, service, rows, new Set(rows));
}

/**
 * The client asks headers only to encode themselves. In a profile of `read_file` calls, its own kind
 * took 1.4% of the process's CPU before encoding. An id is URI-encoded, so it cannot end the line.
 */
const idHeader = (id: string): MsgHdrs =>
  ({ encode: () => Buffer.from(`NATS/1.0\r\nNats-Msg-Id: ${id}\r\n\r\n`) }) as unknown as MsgHdrs;

async function publish(
  connection: NatsConnection,
  service: string,
  rows: EventRow[],
  asking: Set<EventRow>,
): Promise<Acknowledgement[]> {
  const reply = createInbox(`_INBOX.${service}`);
  const subscription = connection.subscribe(reply, { max: asking.size });
  const collect = async (): Promise<Acknowledgement[]> => {
    const acknowledgements: Acknowledgement[] = [];
    for await (const message of subscription) {
      if (message.data.length === 0) throw new Error('JetStream has no stream for these events');
      const acknowledgement = message.json<Acknowledgement>();
      if (acknowledgement.error) throw new Error(`JetStream: ${acknowledgement.error.description}`);
      acknowledgements.push(acknowledgement);
    }
    return acknowledgements;
  };
  try {
    for (const row of rows) {
      const id = eventIdOf(row);
      const options = { headers: idHeader(id), reply: asking.has(row) ? reply : '' };
      connection.publish(subjectOf(row), Buffer.from(toCloudEvent(row, id, service)), options);
    }
    const acknowledgements = await within(ACKNOWLEDGE_MS_MAX, collect());
    if (acknowledgements?.length !== asking.size) throw new Error('JetStream did not acknowledge');
    return acknowledgements;
  } finally {
    subscription.unsubscribe();
  }
}
