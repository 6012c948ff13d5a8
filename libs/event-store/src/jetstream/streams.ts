import { randomUUID } from 'node:crypto';
import { JetStreamApiCodes, JetStreamApiError, jetstreamManager } from '@nats-io/jetstream';
import { nanos, type NatsConnection } from '@nats-io/transport-node';
import { jetStreamNameOf } from './cloud-event.ts';

const AGE_MS_MAX = 7 * 24 * 3_600_000;
const MESSAGES_MAX = 2_000_000;
/** Short, because the server keeps every id in memory and consumers skip repeats anyway. */
const DUPLICATE_WINDOW_MS = 15_000;

export const isMissingStream = (error: unknown): boolean =>
  error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound;

/**
 * Creates the stream type's JetStream stream unless it exists, and returns its epoch: a mark that
 * is new whenever the stream is. An existing stream's limits are left as its operator set them.
 */
export async function ensureStream(
  connection: NatsConnection,
  streamType: string,
  replicas: number,
): Promise<string> {
  const { streams } = await jetstreamManager(connection, { checkAPI: false });
  const name = jetStreamNameOf(streamType);
  const info = await streams.info(name).catch((error: unknown) => {
    if (!isMissingStream(error)) throw error;
    return streams.add({
      name,
      description: `epoch ${randomUUID()}`,
      subjects: [`toolplane.events.*.${streamType}.*`],
      max_age: nanos(AGE_MS_MAX),
      max_msgs: MESSAGES_MAX,
      duplicate_window: nanos(DUPLICATE_WINDOW_MS),
      num_replicas: replicas,
    });
  });
  return info.config.description ?? info.created;
}
