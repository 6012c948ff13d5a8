import { Catch, type RpcExceptionFilter } from '@nestjs/common';
import { type CustomTransportStrategy, MessagePattern, Server } from '@nestjs/microservices';
import { isObservable, lastValueFrom, type Observable, throwError } from 'rxjs';
import type { Operation } from '#contracts';
import type { Bus } from './bus.ts';
import { readRequest } from './envelope.ts';
import type { Responder } from './responder.ts';

/** Makes a controller's method answer an operation. It is given the decoded request. */
export const Handles = (operation: Operation): MethodDecorator =>
  MessagePattern(operation.subject, { operation });

/** Nest would turn every error into "Internal server error" before the transport sees it. */
@Catch()
export class PassFaults implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

/** Nest's own NATS transport wraps each body in an envelope and ignores plain JSON. */
export class NatsTransport extends Server implements CustomTransportStrategy {
  constructor(
    private readonly bus: Bus,
    private readonly responder: Responder,
  ) {
    super();
  }

  listen(listening: () => void): void {
    for (const [subject, handler] of this.messageHandlers) {
      const operation = handler.extras?.operation as Operation;
      this.responder.answer(subject, async (envelope) => {
        const reply: unknown = await handler(readRequest(operation, envelope, Infinity));
        return isObservable(reply) ? lastValueFrom(reply) : reply;
      });
    }
    this.responder.announce();
    listening();
  }

  close(): Promise<void> {
    return this.responder.withdraw();
  }

  /** The connection's state is read from the bus, so there are no events to offer. */
  on(): void {}

  unwrap<Connection>(): Connection {
    return this.bus.connection as Connection;
  }
}
