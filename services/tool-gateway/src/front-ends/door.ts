import { type Envelope, failureOf, readRequest, type Responder } from '#bus';
import type { Failure, Operation } from '#contracts';
import { ATTRIBUTE, counter } from '#telemetry';
import type { Access } from '../calls/access.ts';
import type { Authenticator } from '../calls/authenticator.ts';

const countTurnedAway = counter(
  'toolplane.requests.turned_away',
  'Requests that got only an error',
);

export interface PublicRoute {
  operation: Operation;
  /** Never throws. `failure` is set when the request was turned away rather than carried out. */
  answer(envelope: Envelope): Promise<{ reply: unknown; failure?: Failure }>;
}

/** Every public operation enters here, from NATS and from HTTP alike. */
export class Door {
  readonly routes: PublicRoute[] = [];

  constructor(
    private readonly authenticator: Authenticator,
    private readonly responder: Responder,
  ) {}

  /** Offers an operation. `refusal` shapes a failure, which is otherwise a bare `error`. */
  open<Request, Reply>(
    operation: Operation<Request, Reply>,
    handle: (request: Request, access: Access, envelope: Envelope) => Promise<Reply>,
    refusal?: (failure: Failure, request?: Request) => Reply,
  ): void {
    const answer: PublicRoute['answer'] = async (envelope) => {
      let request: Request | undefined;
      try {
        const access = await this.authenticator.admit(envelope);
        request = readRequest(operation, envelope);
        return { reply: await handle(request, access, envelope) };
      } catch (error) {
        const failure = failureOf(error);
        countTurnedAway(1, { operation: operation.subject, [ATTRIBUTE.errorType]: failure.code });
        return { reply: refusal?.(failure, request) ?? { error: failure }, failure };
      }
    };
    this.routes.push({ operation, answer });
  }

  start(): void {
    for (const route of this.routes) {
      this.responder.answer(
        route.operation.subject,
        async (envelope) => (await route.answer(envelope)).reply,
      );
    }
  }

  /** The runtime withdraws the subscriptions. */
  stop(): void {}
}
