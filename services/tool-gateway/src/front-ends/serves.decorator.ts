import { SetMetadata } from '@nestjs/common';
import type { ModulesContainer } from '@nestjs/core';
import type { Failure, Operation } from '#contracts';

const SERVES = 'toolplane:serves';

export interface Handler {
  operation: Operation;
  handle(request: unknown, caller: unknown, transport: unknown): unknown;
  refusal?(failure: Failure, request?: unknown): unknown;
}

/**
 * Makes a controller's method answer an operation of the gateway's own. Unlike with `@Handles`, it
 * is reached only with a key that was checked: after the request it is given an `Access`, or on an
 * admin route a `Principal`, and then the `Envelope` or the `Exchange` that brought the request.
 * `refusal` shapes a public operation's failure, which is otherwise a bare `error`.
 */
export function Serves<Request, Reply>(
  operation: Operation<Request, Reply>,
  refusal?: (failure: Failure, request?: Request) => Reply,
): <Method extends (request: Request, ...context: never[]) => Reply | Promise<Reply>>(
  target: object,
  name: string,
  descriptor: TypedPropertyDescriptor<Method>,
) => void {
  return SetMetadata(SERVES, { operation, refusal });
}

/** The `@Serves` methods of all controllers. */
export class Handlers {
  constructor(private readonly modules: ModulesContainer) {}

  /** Call it once every controller has been made. */
  of(operation: Operation): Handler {
    const controllers = [...this.modules.values()].flatMap((each) => [
      ...each.controllers.values(),
    ]);
    for (const { instance } of controllers) {
      const members = Object.getOwnPropertyDescriptors(Object.getPrototypeOf(instance));
      for (const { value: method } of Object.values(members)) {
        const served = method && (Reflect.getMetadata(SERVES, method) as Handler | undefined);
        if (served?.operation === operation) return { ...served, handle: method.bind(instance) };
      }
    }
    throw new Error(`No controller of the gateway serves ${operation.subject}.`);
  }
}
