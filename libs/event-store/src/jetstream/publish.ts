import { createInbox, headers, type NatsConnection } from '@nats-io/transport-node';
import { within } from '#concurrency';
import { eventIdOf, type EventRow, subjectOf, toCloudEvent } from './cloud-event.ts';

const ACKNOWLEDGE_MS_MAX = 5_000;

/**
 * Publishes the events and waits until JetStream has stored them all. The acknowledgements are
 * counted on one inbox, which costs far less than a request with its own timer for each event.
 */
export async function publishAll(
  connection: NatsConnection,
  service: string,
  rows: EventRow[],
): Promise<void> {
  if (rows.length === 0) return;
  const reply = createInbox(`_INBOX.${service}`);
  const subscription = connection.subscribe(reply, { callback: (error, ack) => hear(error, ack) });
  let hear: (error: Error | null, ack: { string(): string }) => void;
  let awaited = rows.length;
  const stored = new Promise<true>((resolve, reject) => {
    hear = (error, ack) => {
      const text = error?.message ?? ack.string();
      if (!text.startsWith('{"stream"')) {
        reject(new Error(`JetStream did not store an event: ${text || 'it has no such stream'}`));
      } else if ((awaited -= 1) === 0) resolve(true);
    };
  });
  try {
    const source = `/toolplane/${service}`;
    for (const row of rows) {
      const id = eventIdOf(row);
      const head = headers();
      head.set('Nats-Msg-Id', id);
      connection.publish(subjectOf(row), toCloudEvent(row, id, source), { reply, headers: head });
    }
    if (!(await within(ACKNOWLEDGE_MS_MAX, stored))) {
      throw new Error(`JetStream left ${awaited} events unacknowledged`);
    }
  } finally {
    subscription.unsubscribe();
  }
}
