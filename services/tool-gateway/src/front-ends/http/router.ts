import type { FastifyInstance, FastifyReply, onRequestHookHandler } from 'fastify';
import { Fault, type JsonObject } from '#contracts';
import { inSpan, SpanKind } from '#telemetry';
import { confinedUser, type Principal, userFor } from '../../calls/access.ts';
import type { Authenticator } from '../../calls/authenticator.ts';
import type { Forwarder } from '../forwarder.ts';
import { requireKind } from '../key-kinds.ts';
import type { PublicOperations } from '../public-operations.ts';
import type { Handlers } from '../serves.decorator.ts';
import type { Endpoint, HttpRequest } from './endpoints.ts';
import { sendError, withStatus } from './fault.filter.ts';
import { headerOf, readerOf } from './requests.ts';

const UNREAD_TYPE = 'application/x-unread';

export interface Exchange {
  request: HttpRequest;
  reply: FastifyReply;
}

/** Leaves a body on the socket, whatever its type and size, until the key is checked. */
const leaveUnread: onRequestHookHandler = (request, _reply, done) => {
  request.headers['content-type'] = UNREAD_TYPE;
  done();
};

/** Fastify lets a parameter match nothing, as an unset variable in a script leaves it. */
const hasEmptyParameter = ({ params }: HttpRequest): boolean =>
  Object.entries(params).some(([name, value]) => name !== '*' && value === '');

/** Serves operations at their HTTP routes. */
export class Router {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly handlers: Handlers,
    private readonly operations: PublicOperations,
    private readonly forwarder: Forwarder,
  ) {}

  mount(fastify: FastifyInstance, endpoints: Endpoint[]): void {
    const isPublic = ({ operation }: Endpoint): boolean => operation.reach === 'public';
    void fastify.register(async (scope) => {
      // These bodies are read as on NATS, whatever type `curl -d` gave them.
      scope.removeAllContentTypeParsers();
      scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) =>
        done(null, body),
      );
      for (const endpoint of endpoints.filter(isPublic)) this.addPublic(scope, endpoint);
    });
    void fastify.register(async (scope) => {
      scope.addContentTypeParser(UNREAD_TYPE, (_request, _body, done) => done(null));
      for (const endpoint of endpoints.filter((each) => !isPublic(each))) this.add(scope, endpoint);
    });
  }

  private addPublic(scope: FastifyInstance, { operation, path }: Endpoint): void {
    scope.post<{ Body?: Buffer }>(path, async (request, reply) => {
      const header = headerOf(request);
      const parent = { traceparent: header('traceparent'), tracestate: header('tracestate') };
      const isAbandoned = (): boolean => !request.socket.writable;
      const body = request.body ?? Buffer.alloc(0);
      const envelope = { body, header, isAbandoned, source: request.ip };
      const answer = await inSpan(`POST ${path}`, { kind: SpanKind.SERVER, parent }, () =>
        this.operations.answer(operation, envelope, (failure) => void withStatus(reply, failure)),
      );
      return reply.send(answer);
    });
  }

  private add(scope: FastifyInstance, endpoint: Endpoint): void {
    const { method, path, raw, upload, streams, no_store } = endpoint;
    const answer = raw ? this.rawAnswerer(endpoint) : this.adminAnswerer(endpoint);
    scope.route<{ Params: Record<string, string> }>({
      method,
      url: (raw ? path.replace(/\{\w+\}$/, '*') : path).replace(/\{(\w+)\}/g, ':$1'),
      onRequest: raw || upload ? [leaveUnread] : [],
      async handler(request, reply) {
        if (hasEmptyParameter(request)) {
          reply.callNotFound();
          return reply;
        }
        try {
          if (no_store) reply.header('cache-control', 'no-store');
          const body = await answer({ request, reply });
          if (!streams) void reply.send(body);
        } catch (error) {
          sendError(reply, error);
        }
        return reply;
      },
    });
  }

  private rawAnswerer({ operation, keys }: Endpoint): (exchange: Exchange) => Promise<unknown> {
    const handler = this.handlers.of(operation);
    return async (exchange) => {
      const access = await this.authenticator.admit({
        header: headerOf(exchange.request),
        source: exchange.request.ip,
      });
      requireKind(access.principal, keys);
      return handler.handle(undefined, access, exchange);
    };
  }

  private adminAnswerer(endpoint: Endpoint): (exchange: Exchange) => Promise<unknown> {
    const { operation } = endpoint;
    const read = readerOf(endpoint);
    const handler = operation.owner === 'tool-gateway' ? this.handlers.of(operation) : undefined;
    return async (exchange) => {
      const principal = await this.admit(exchange.request, endpoint);
      const request: JsonObject = await read(exchange.request, principal);
      if (
        confinedUser(principal) &&
        operation.request.fields.some(([name]) => name === 'user_id')
      ) {
        request.user_id = userFor(principal, (request.user_id as string | undefined) ?? '');
      }
      return handler
        ? handler.handle(request, principal, exchange)
        : this.forwarder.forward(operation, endpoint, request, principal);
    };
  }

  /** Lets in the kinds of key that a route names, and each only for its own tenant. */
  private async admit(
    { headers, params, ip }: HttpRequest,
    { keys }: Endpoint,
  ): Promise<Principal> {
    const principal = await this.authenticator.identify(headers.authorization ?? '', ip);
    requireKind(principal, keys);
    const { tenant = principal.tenant } = params;
    if (principal.kind !== 'master' && tenant !== principal.tenant) {
      throw new Fault('denied', `This key belongs to the tenant ${principal.tenant}.`);
    }
    return principal;
  }
}
