import { readFile } from 'node:fs/promises';
import {
  connect,
  credsAuthenticator,
  headers,
  type Msg,
  type NatsConnection,
} from '@nats-io/transport-node';
import {
  decode,
  type Failure,
  Fault,
  type JsonObject,
  messageOf,
  type Operation,
  parseJson,
  type Sparse,
  stringifyJson,
} from '#contracts';
import { asFinal, planeTime, within } from '#concurrency';
import { currentTrace, log } from '#telemetry';
import { DEADLINE_HEADER, TIME_HEADER } from './envelope.ts';
import { Inbox } from './inbox.ts';

const REQUEST_TIMEOUT_MS = 10_000;
const RECONNECT_WAIT_MS = 250;
const PING_INTERVAL_MS = 10_000;
const FLUSH_MS_MAX = 1_000;
const TIME_AGE_MS_MAX = 3_000;
const NO_RESPONDERS = 503;

export interface BusSettings {
  /** One URL, or several with commas between. */
  url: string;
  user?: string;
  password?: string;
  credentialsFile?: string;
  tls?: { caFile?: string; certFile?: string; keyFile?: string };
}

export interface RequestOptions {
  timeoutMs?: number;
  /** A last subject token, which picks one service or one process. */
  to?: string;
}

/** A service's connection to NATS, speaking the operations of `proto/` as plain JSON. */
export class Bus {
  private readonly inbox: Inbox;
  private connected = true;

  private constructor(
    readonly name: string,
    readonly connection: NatsConnection,
  ) {
    this.inbox = new Inbox(connection, name);
    void this.followStatus();
  }

  static async connect(name: string, settings: BusSettings): Promise<Bus> {
    const { url, user, password, credentialsFile, tls } = settings;
    const credentials = credentialsFile ? await readFile(credentialsFile) : undefined;
    const connection = await connect({
      name,
      servers: url.split(','),
      ...(user && { user, pass: password }),
      ...(credentials && { authenticator: credsAuthenticator(credentials) }),
      ...(tls && { tls }),
      // A prefix of its own lets the server keep each service out of the others' replies.
      inboxPrefix: `_INBOX.${name}`,
      maxReconnectAttempts: -1,
      reconnectTimeWait: RECONNECT_WAIT_MS,
      pingInterval: PING_INTERVAL_MS,
      ignoreAuthErrorAbort: true,
      noAsyncTraces: true,
    });
    return new Bus(name, connection);
  }

  get isConnected(): boolean {
    return this.connected && !this.connection.isClosed();
  }

  get payloadBytesMax(): number {
    // Headers count against the server's limit, and passing it costs the connection.
    return (this.connection.info?.max_payload ?? 2 ** 20) - 4_096;
  }

  /**
   * Throws the `error` of a reply that holds nothing else. Throws `unavailable` when nobody got the
   * request, and `timeout` when somebody may have.
   */
  async request<Request, Reply>(
    operation: Operation<Request, Reply>,
    body: Sparse<Request>,
    { timeoutMs = REQUEST_TIMEOUT_MS, to }: RequestOptions = {},
  ): Promise<Reply> {
    const subject = to ? `${operation.subject}.${to}` : operation.subject;
    const askedAtMs = performance.now();
    const asksTime = planeTime.ageMs > TIME_AGE_MS_MAX;
    const message = await this.send(subject, stringifyJson(body), timeoutMs, asksTime);
    const timeMs = asksTime && Number(message.headers?.get(TIME_HEADER));
    if (timeMs) planeTime.correct(timeMs, askedAtMs);
    const reply = parseJson(message.data) as JsonObject;
    if (reply.error && Object.keys(reply).length === 1) throw Fault.from(reply.error as Failure);
    return decode(operation.reply, reply);
  }

  /** Tells every listener, at most once. Use it to wake those who would find out anyway. */
  notify<Notice>(operation: Operation<Notice, unknown>, notice: Sparse<Notice>): void {
    if (this.isConnected) this.connection.publish(operation.subject, JSON.stringify(notice));
  }

  /** Hears every notice on the operation's subject. Returns a function that stops listening. */
  listen<Notice>(
    operation: Operation<Notice, unknown>,
    hear: (notice: Notice) => void,
  ): () => void {
    const subscription = this.connection.subscribe(operation.subject, {
      callback: (failure, message) => {
        try {
          if (failure) throw failure;
          hear(decode(operation.request, parseJson(message.data)));
        } catch (error) {
          log.warn({ error, subject: operation.subject }, 'A notice was not understood');
        }
      },
    });
    return () => subscription.unsubscribe();
  }

  /** Whether NATS itself answers. A server that is paused keeps its connections open. */
  async isAnswering(): Promise<boolean> {
    if (!this.isConnected) return false;
    const flushed = this.connection.flush().then(
      () => true,
      () => false,
    );
    return (await within(FLUSH_MS_MAX, flushed)) ?? false;
  }

  async close(): Promise<void> {
    if (this.isConnected) await within(FLUSH_MS_MAX, this.connection.flush()).catch(() => {});
    await this.connection.close();
  }

  /** One request and its reply, unread. For subjects that are not operations of ours. */
  async exchange(subject: string, body: string, timeout: number): Promise<Uint8Array> {
    return (await this.send(subject, body, timeout, false)).data;
  }

  private async send(
    subject: string,
    body: string,
    timeout: number,
    asksTime: boolean,
  ): Promise<Msg> {
    if (!this.isConnected) {
      const down = new Fault('unavailable', 'The connection to NATS is down.');
      throw this.connection.isClosed() ? asFinal(down) : down;
    }
    const payload = Buffer.from(body);
    if (payload.length > this.payloadBytesMax) {
      const limit = `NATS carries at most ${this.payloadBytesMax}`;
      throw new Fault('too_large', `The message is ${payload.length} bytes, and ${limit}.`);
    }
    const head = headers();
    if (planeTime.isKnown) head.set(DEADLINE_HEADER, String(planeTime.nowMs() + timeout));
    if (asksTime) head.set(TIME_HEADER, '?');
    for (const [name, value] of Object.entries(currentTrace())) head.set(name, value);
    const reply = await this.inbox.ask(subject, payload, head, timeout).catch((error: unknown) => {
      throw new Fault('unavailable', `Nothing could be sent on ${subject}: ${messageOf(error)}.`);
    });
    if (!reply) throw new Fault('timeout', `No answer came on ${subject}.`);
    if (reply.data.length === 0 && reply.headers?.code === NO_RESPONDERS) {
      throw new Fault('unavailable', `No running service answers ${subject}.`);
    }
    return reply;
  }

  private async followStatus(): Promise<void> {
    for await (const status of this.connection.status()) {
      if (status.type === 'error') log.warn({ error: status.error }, 'NATS reported an error');
      if (status.type !== 'disconnect' && status.type !== 'reconnect') continue;
      this.connected = status.type === 'reconnect';
      log.info({ service: this.name }, this.connected ? 'NATS is back' : 'NATS is gone');
    }
  }
}
