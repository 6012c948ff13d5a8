import { Catch, type RpcExceptionFilter } from '@nestjs/common';
import { type CustomTransportStrategy, MessagePattern, Server } from '@nestjs/microservices';
import { isObservable, lastValueFrom, type Observable, throwError } from 'rxjs';
import { type Operation, OPERATIONS, subjectAt } from '#contracts';
import type { Bus } from './bus.ts';
import { readRequest } from './envelope.ts';
import { type Handler, Responder } from './responder.ts';

/** Longer than a tool host holds a request for news. */
const LAST_REPLIES_MS_MAX = 2_000;

/** Makes a controller's method answer an operation. It is given the decoded request. */
export const Handles = (operation: Operation): MethodDecorator => MessagePattern(operation.subject);

/** For news of work that is ending, which a replica takes for as long as it can. */
export const HandlesWhileDraining = (operation: Operation): MethodDecorator =>
  MessagePattern(operation.subject, { lasting: true });

/**
 * For operations whose sender is authenticated before the body is read. The method is called once
 * for each, and gives the function that answers its envelopes, so no request passes through Nest.
 */
export const HandlesUnread = (operations: Operation[]): MethodDecorator =>
  MessagePattern(
    operations.map(({ subject }) => subject),
    { unread: true },
  );

/** Nest would turn every error into "Internal server error" before the transport sees it. */
@Catch()
export class PassFaults implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

/** Nest's own NATS transport wraps each body in an envelope and ignores plain JSON. */
export class NatsTransport extends Server implements CustomTransportStrategy {
  /** What is sent to one replica is about work that it holds, so it is answered while it drains. */
  private readonly lasting: Responder;

  constructor(
    private readonly bus: Bus,
    private readonly responder: Responder,
  ) {
    super();
    this.lasting = new Responder(bus);
  }

  listen(listening: (error?: unknown) => void): void {
    this.subscribe().then(() => listening(), listening);
  }

  async close(): Promise<void> {
    await Promise.all([this.responder.withdraw(), this.lasting.drain(LAST_REPLIES_MS_MAX)]);
  }

  /** The connection's state is read from the bus, so there are no events to offer. */
  on(): void {}

  unwrap<Connection>(): Connection {
    return this.bus.connection as Connection;
  }

  private async subscribe(): Promise<void> {
    const here = { service: this.bus.name, replica: this.responder.id };
    for (const operation of OPERATIONS) {
      const handler = this.messageHandlers.get(operation.subject);
      if (!handler) continue;
      const isLasting = handler.extras?.lasting || operation.nats.address?.includes('replica');
      const responder = isLasting ? this.lasting : this.responder;
      const read: Handler = async (envelope) => {
        const reply: unknown = await handler(readRequest(operation, envelope, Infinity));
        return isObservable(reply) ? lastValueFrom(reply) : reply;
      };
      const answer = handler.extras?.unread ? ((await handler(operation)) as Handler) : read;
      responder.answer(subjectAt(operation, here), answer);
    }
    this.responder.announce();
  }
}
