import { type Envelope, failureOf, readRequest } from '#bus';
import type { CallContext, Failure, Operation } from '#contracts';
import { ATTRIBUTE, counter } from '#telemetry';
import { contextFor, type Principal } from '../calls/access.ts';
import type { Authenticator } from '../calls/authenticator.ts';
import { requireKind } from './key-kinds.ts';
import type { Handler, Handlers } from './serves.decorator.ts';

const countTurnedAway = counter(
  'toolplane.requests.turned_away',
  'Requests that got only an error',
);

interface Answer {
  reply: unknown;
  /** Set when the request was turned away rather than carried out. */
  failure?: Failure;
}

/** Every public operation enters here, from NATS and from HTTP alike. */
export class PublicOperations {
  private readonly found = new Map<Operation, Handler>();

  constructor(
    private readonly authenticator: Authenticator,
    private readonly handlers: Handlers,
  ) {}

  async answer(operation: Operation, envelope: Envelope): Promise<Answer> {
    const handler = this.handlerOf(operation);
    let request: unknown;
    try {
      const access = await this.authenticator.admit(envelope);
      requireKind(access.principal, operation.routes[0]?.keys ?? ['master']);
      request = readRequest(operation, envelope);
      if (access.principal.userId) request = asOwnUser(request as object, access.principal);
      return { reply: await handler.handle(request, access, envelope) };
    } catch (error) {
      const failure = failureOf(error);
      countTurnedAway(1, { operation: operation.subject, [ATTRIBUTE.errorType]: failure.code });
      return { reply: handler.refusal?.(failure, request) ?? { error: failure }, failure };
    }
  }

  private handlerOf(operation: Operation): Handler {
    let handler = this.found.get(operation);
    if (!handler) this.found.set(operation, (handler = this.handlers.of(operation)));
    return handler;
  }
}

const asOwnUser = (request: { context?: CallContext }, principal: Principal): object =>
  request.context ? { ...request, context: contextFor(principal, request.context) } : request;
