import type { FastifyRequest } from 'fastify';
import {
  ERROR_CODES,
  type Input,
  type JsonObject,
  type Operation,
  OPERATIONS,
  type Route,
} from '#contracts';

/** What Postgres holds in an integer. */
const INTEGER_MAX = 2 ** 31 - 1;
const PAGE_SIZE_MAX = 500;

/** What a parameter of this name is on every route. */
const USUAL: Record<string, Partial<Input>> = {
  page_token: { description: 'The next_page_token of the page before.' },
  page_size: { description: 'Left out: 100.', min: 1, max: PAGE_SIZE_MAX },
};

export type HttpRequest = FastifyRequest<{ Params: Record<string, string> }>;

/** A route with its operation. The optional parts are for routes that `proto/` cannot describe. */
export interface Endpoint extends Route {
  operation: Operation;
  /** Gives the fields of the request that no input fills. */
  complete?: (request: HttpRequest) => JsonObject;
  /** The headers that `complete` reads, each with its description. */
  headers?: Record<string, string>;
  bodySchema?: JsonObject;
  replySchema?: JsonObject;
}

export const DECLARED_ENDPOINTS: Endpoint[] = OPERATIONS.flatMap((operation) =>
  operation.routes.map((route) => ({ ...route, operation })),
);

/** A route's inputs in one place, with all that goes without saying in `proto/`. */
export const inputsIn = ({ inputs }: Route, place: Input['in']): Input[] =>
  inputs
    .filter((input) => input.in === place)
    .map((input) => ({
      ...(input.type === 'uint' && { min: 0, max: INTEGER_MAX }),
      ...USUAL[input.name],
      ...input,
      ...(input.or_error_code && { choices: [...(input.choices ?? []), ...ERROR_CODES] }),
    }));
