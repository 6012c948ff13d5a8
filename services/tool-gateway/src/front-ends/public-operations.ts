import { type Envelope, failureOf, readRequest } from '#bus';
import {
  type BatchRequest,
  type CallContext,
  type CallRequest,
  Calls,
  Deliveries,
  type Failure,
  type Operation,
  Runs,
  Tools,
} from '#contracts';
import { ATTRIBUTE, counter } from '#telemetry';
import { type Access, contextFor, type Principal } from '../calls/access.ts';
import type { Authenticator } from '../calls/authenticator.ts';
import { shortId } from '../calls/batch-runner.ts';
import type { Door, Knock } from '../calls/door.ts';
import { shedResult, withDoubt } from '../calls/results.ts';
import { requireKind } from './key-kinds.ts';
import type { Handler, Handlers } from './serves.decorator.ts';

const countTurnedAway = counter(
  'toolplane.requests.turned_away',
  'Requests that got only an error',
);

const FOLLOW_UPS = new Set<Operation>([
  Calls.get,
  Calls.answer,
  Calls.cancel,
  Runs.renew,
  Runs.finish,
  Runs.cancel,
  Deliveries.ack,
]);

/** Every public operation enters here, from NATS and from HTTP alike. */
export class PublicOperations {
  private readonly found = new Map<Operation, Handler>();

  constructor(
    private readonly authenticator: Authenticator,
    private readonly handlers: Handlers,
    private readonly door: Door,
  ) {}

  async answer(
    operation: Operation,
    envelope: Envelope,
    onTurnedAway?: (failure: Failure) => void,
  ): Promise<unknown> {
    const handler = this.handlerOf(operation);
    let request: unknown;
    try {
      const access = await this.authenticator.admit(envelope);
      requireKind(access.principal, operation.routes[0]?.keys ?? ['master']);
      request = readRequest(operation, envelope);
      if (access.principal.userId) request = asOwnUser(request as object, access.principal);
      const knock = knockOf(operation, request, access, envelope.body.length);
      return await this.door.pass(
        knock,
        (admitted) => handler.handle(request, admitted, envelope),
        (failure) => {
          onTurnedAway?.(failure);
          return shedReply(knock, failure);
        },
      );
    } catch (error) {
      const failure = failureOf(error);
      countTurnedAway(1, { operation: operation.subject, [ATTRIBUTE.errorType]: failure.code });
      onTurnedAway?.(failure);
      return handler.refusal?.(failure, request) ?? { error: failure };
    }
  }

  private handlerOf(operation: Operation): Handler {
    let handler = this.found.get(operation);
    if (!handler) this.found.set(operation, (handler = this.handlers.of(operation)));
    return handler;
  }
}

function knockOf(operation: Operation, request: unknown, access: Access, bytes: number): Knock {
  if (operation === Tools.call) {
    return { access, bytes, calls: 1, callId: (request as CallRequest).call_id };
  }
  if (operation === Tools.batch) {
    return { access, bytes, calls: (request as BatchRequest).calls.length };
  }
  return { access, bytes, followsUp: FOLLOW_UPS.has(operation) };
}

function shedReply({ callId, calls }: Knock, failure: Failure): unknown {
  if (callId !== undefined) return shedResult(shortId(callId), failure);
  return { error: calls ? withDoubt(failure) : failure };
}

const asOwnUser = (request: { context?: CallContext }, principal: Principal): object =>
  request.context ? { ...request, context: contextFor(principal, request.context) } : request;
