import type { NatsConnection, Subscription } from '@nats-io/transport-node';
import { isInbox } from './inbox.ts';

export interface EndpointStats {
  name: string;
  subject: string;
  queue_group: string;
  num_requests: number;
  num_errors: number;
  /** Nanoseconds. */
  processing_time: number;
}

export interface Identity {
  name: string;
  id: string;
  version: string;
}

/** Answers the NATS services protocol, so that `nats micro ls`, `info` and `stats` work. */
export function answerDiscovery(
  connection: NatsConnection,
  identity: Identity,
  endpoints: EndpointStats[],
): Subscription[] {
  const started = new Date().toISOString();
  const details: Record<string, () => object> = {
    PING: () => ({}),
    INFO: () => ({
      description: `Toolplane's ${identity.name} service`,
      endpoints: endpoints.map(({ name, subject, queue_group }) => ({
        name,
        subject,
        queue_group,
      })),
    }),
    STATS: () => ({
      started,
      endpoints: endpoints.map((stats) => ({
        ...stats,
        last_error: '',
        processing_time: Math.round(stats.processing_time),
        average_processing_time: Math.round(stats.processing_time / (stats.num_requests || 1)),
      })),
    }),
  };
  return Object.entries(details).flatMap(([verb, detail]) => {
    const type = `io.nats.micro.v1.${verb.toLowerCase()}_response`;
    const scopes = ['', `.${identity.name}`, `.${identity.name}.${identity.id}`];
    return scopes.map((scope) =>
      connection.subscribe(`$SRV.${verb}${scope}`, {
        callback: (error, message) => {
          if (!error && isInbox(message.reply ?? ''))
            message.respond(JSON.stringify({ type, ...identity, metadata: {}, ...detail() }));
        },
      }),
    );
  });
}
