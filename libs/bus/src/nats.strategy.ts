import { Catch, type RpcExceptionFilter } from '@nestjs/common';
import { type CustomTransportStrategy, MessagePattern, Server } from '@nestjs/microservices';
import { isObservable, lastValueFrom, type Observable, throwError } from 'rxjs';
import { type Operation, OPERATIONS, subjectAt } from '#contracts';
import type { Bus } from './bus.ts';
import { readRequest } from './envelope.ts';
import { Responder } from './responder.ts';

/** Longer than a tool host holds a request for news. */
const LAST_REPLIES_MS_MAX = 2_000;

/** Makes a controller's method answer an operation. It is given the decoded request. */
export const Handles = (operation: Operation): MethodDecorator => MessagePattern(operation.subject);

/**
 * Makes a controller's method answer several operations. Its `@Payload` is the `Envelope` and its
 * `@Ctx` the operation, so that it can authenticate the sender before the body is read.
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

  listen(listening: () => void): void {
    const here = { service: this.bus.name, replica: this.responder.id };
    for (const operation of OPERATIONS) {
      const handler = this.messageHandlers.get(operation.subject);
      if (!handler) continue;
      const unread = handler.extras?.unread === true;
      const responder = operation.nats.address?.includes('replica') ? this.lasting : this.responder;
      responder.answer(subjectAt(operation, here), async (envelope) => {
        const request = unread ? envelope : readRequest(operation, envelope, Infinity);
        const reply: unknown = await handler(request, operation);
        return isObservable(reply) ? lastValueFrom(reply) : reply;
      });
    }
    this.responder.announce();
    listening();
  }

  async close(): Promise<void> {
    await Promise.all([this.responder.withdraw(), this.lasting.drain(LAST_REPLIES_MS_MAX)]);
  }

  /** The connection's state is read from the bus, so there are no events to offer. */
  on(): void {}

  unwrap<Connection>(): Connection {
    return this.bus.connection as Connection;
  }
}
