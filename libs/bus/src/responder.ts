import { randomBytes } from 'node:crypto';
import { headers, type Msg, type MsgHdrs, type Subscription } from '@nats-io/transport-node';
import { InFlight, planeTime, within } from '#concurrency';
import { Fault, stringifyKept, VERSION } from '#contracts';
import { ATTRIBUTE, inSpan, isTracing, log, SpanKind } from '#telemetry';
import type { Bus } from './bus.ts';
import { answerDiscovery, type EndpointStats } from './discovery.ts';
import { DEADLINE_HEADER, type Envelope, failureOf, TIME_HEADER } from './envelope.ts';
import { isInbox } from './inbox.ts';

const UNSUBSCRIBE_MS_MAX = 2_000;
const REQUESTS_IN_FLIGHT_MAX = 50_000;

export type Handler = (envelope: Envelope) => Promise<unknown>;

/** Answers requests in a queue group. Each that names an inbox gets a reply, if only an `error`. */
export class Responder {
  /** Tells this process from its replicas, and is safe as a subject token. */
  readonly id = randomBytes(11).toString('hex');
  private readonly subscriptions: Subscription[] = [];
  private readonly endpoints: EndpointStats[] = [];
  private readonly inFlight = new InFlight();

  constructor(private readonly bus: Bus) {}

  answer(subject: string, handler: Handler): void {
    const stats: EndpointStats = {
      name: subject.replace(/^.*\.v1\./, '').replaceAll('.', '-'),
      subject,
      queue_group: this.bus.name,
      num_requests: 0,
      num_errors: 0,
      processing_time: 0,
    };
    const subscription = this.bus.connection.subscribe(subject, {
      queue: stats.queue_group,
      callback: (error, message) => {
        if (error) log.error({ error, subject }, 'NATS ended a subscription');
        else if (message.reply && !isInbox(message.reply)) stats.num_errors += 1;
        else this.serve(message, handler, stats);
      },
    });
    this.endpoints.push(stats);
    this.subscriptions.push(subscription);
  }

  announce(): void {
    const identity = { name: this.bus.name, id: this.id, version: VERSION };
    this.subscriptions.push(...answerDiscovery(this.bus.connection, identity, this.endpoints));
  }

  /** Takes no more requests. Those that NATS has already sent this way are still answered. */
  async withdraw(): Promise<void> {
    const drains = this.subscriptions.splice(0).map(async (subscription) => subscription.drain());
    await within(this.bus.isConnected ? UNSUBSCRIBE_MS_MAX : 0, Promise.allSettled(drains));
  }

  async drain(timeoutMs: number): Promise<void> {
    await this.withdraw();
    await within(timeoutMs, this.inFlight.idle());
  }

  /** Keeps nothing of the message but its inbox, since thousands of requests may wait. */
  private serve(message: Msg, handler: Handler, stats: EndpointStats): void {
    const { reply: inbox } = message;
    const startedMs = performance.now();
    let asksTime = false;
    const conclude = (body: unknown, isFailure = false): void => {
      const isSent = this.reply(inbox, body ?? {}, asksTime && !isFailure);
      if (isFailure || !isSent) stats.num_errors += 1;
      stats.num_requests += 1;
      stats.processing_time += (performance.now() - startedMs) * 1e6;
      this.inFlight.leave();
    };
    const fail = (error: unknown): void => conclude({ error: failureOf(error) }, true);
    this.inFlight.enter();
    try {
      const header = headerReader(message);
      asksTime = header(TIME_HEADER) !== '';
      this.handle(message, header, handler).then(conclude, fail);
    } catch (error) {
      fail(error);
    }
  }

  private handle(message: Msg, header: Envelope['header'], handler: Handler): Promise<unknown> {
    if (this.inFlight.size > REQUESTS_IN_FLIGHT_MAX) {
      const held = `This replica already holds ${REQUESTS_IN_FLIGHT_MAX} requests, and has not read this one.`;
      throw new Fault('overloaded', `${held} Send it again shortly.`, 1_000);
    }
    const deadline = header(DEADLINE_HEADER);
    if (deadline && planeTime.isKnown && Number(deadline) < planeTime.nowMs()) {
      throw new Fault('timeout', 'The request arrived after its deadline, and was not begun.');
    }
    const envelope = { body: message.data, header, inbox: message.reply };
    if (!isTracing()) return handler(envelope);
    const { subject } = message;
    const parent = { traceparent: header('traceparent'), tracestate: header('tracestate') };
    // Internal chatter that no call caused, such as polling, would bury the traces that matter.
    if (!parent.traceparent && !subject.startsWith('toolplane.v1.')) return handler(envelope);
    const attributes = { [ATTRIBUTE.messagingSystem]: 'nats', [ATTRIBUTE.subject]: subject };
    return inSpan(subject, { kind: SpanKind.SERVER, parent, attributes }, () => handler(envelope));
  }

  /** Returns false if the body could not be sent. The asker is then told why. */
  private reply(inbox: string | undefined, body: unknown, tellsTime: boolean): boolean {
    try {
      this.send(inbox, body, tellsTime ? timeHeaders() : undefined);
      return true;
    } catch (cause) {
      try {
        this.send(inbox, { error: failureOf(cause) });
      } catch (error) {
        log.warn({ error }, 'An error reply could not be sent');
      }
      return false;
    }
  }

  private send(inbox: string | undefined, body: unknown, head?: MsgHdrs): void {
    const { connection, payloadBytesMax } = this.bus;
    const payload = Buffer.from(stringifyKept(body));
    if (payload.length > payloadBytesMax) {
      throw new Fault('too_large', `The reply is ${payload.length} bytes. Ask for less at once.`);
    }
    if (inbox && !connection.isClosed()) connection.publish(inbox, payload, { headers: head });
  }
}

function timeHeaders(): MsgHdrs {
  const head = headers();
  if (planeTime.isKnown) head.set(TIME_HEADER, String(planeTime.nowMs()));
  return head;
}

function headerReader(message: Msg): Envelope['header'] {
  try {
    const values = new Map<string, string | undefined>();
    for (const [name, given] of message.headers ?? []) values.set(name.toLowerCase(), given[0]);
    return (name) => values.get(name.toLowerCase()) ?? '';
  } catch {
    throw new Fault('bad_request', 'The headers are not valid NATS headers.');
  }
}
