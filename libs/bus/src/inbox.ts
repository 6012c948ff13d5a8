import { randomUUID } from 'node:crypto';
import type { Msg, MsgHdrs, NatsConnection } from '@nats-io/transport-node';

/**
 * The sender chooses where a reply goes, and could so have a service publish a request or an event
 * in its own name. `_R_` is where NATS routes replies that leave an account.
 */
export const isInbox = (subject: string): boolean => /^(_INBOX[^.]*|_R_)\./.test(subject);

/**
 * Where a service's replies arrive. The client library's own reply subjects count upwards, so one who
 * is asked something could guess the next, and have another service's reply delivered there.
 */
export class Inbox {
  private readonly prefix: string;
  private readonly waiting = new Map<string, (reply?: Msg) => void>();

  constructor(
    private readonly connection: NatsConnection,
    name: string,
  ) {
    this.prefix = `_INBOX.${name}.${randomUUID()}`;
    connection.subscribe(`${this.prefix}.*`, {
      callback: (error, reply) => {
        if (!error) this.waiting.get(reply.subject)?.(reply);
      },
    });
    void connection.closed().then(() => this.waiting.forEach((settle) => settle()));
  }

  /** Undefined when no reply comes in time, or the connection is closed first. */
  ask(
    subject: string,
    payload: Uint8Array,
    headers: MsgHdrs,
    timeoutMs: number,
  ): Promise<Msg | undefined> {
    return new Promise((resolve) => {
      const reply = `${this.prefix}.${randomUUID()}`;
      this.connection.publish(subject, payload, { reply, headers });
      const settle = (message?: Msg): void => {
        clearTimeout(timer);
        this.waiting.delete(reply);
        resolve(message);
      };
      // After a stall of this process, the reply may be waiting in the socket. Timers run first.
      const timer = setTimeout(() => setImmediate(settle), timeoutMs);
      this.waiting.set(reply, settle);
    });
  }
}
