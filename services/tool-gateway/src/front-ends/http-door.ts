import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Envelope } from '#bus';
import type { Failure, Operation } from '#contracts';
import { inSpan, SpanKind } from '#telemetry';
import type { Door } from './door.ts';
import { HTTP_STATUS } from './http-status.ts';

/** `toolplane.v1.tools.call` is served at `/v1/tools/call`. */
export const httpPathOf = ({ subject }: Operation): string =>
  subject.slice('toolplane'.length).replaceAll('.', '/');

export const headerOf =
  (request: Pick<FastifyRequest, 'headers'>): Envelope['header'] =>
  (name) =>
    String(request.headers[name.toLowerCase()] ?? '');

export function withStatus(reply: FastifyReply, { code, retry_after_ms }: Failure): FastifyReply {
  if (retry_after_ms) reply.header('retry-after', Math.ceil(retry_after_ms / 1000));
  if (code === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
  return reply.status(HTTP_STATUS[code]);
}

/** Serves the door's operations over HTTP, with the same bodies as on NATS. */
export function serveDoor(fastify: FastifyInstance, door: Door): void {
  void fastify.register(async (scope) => {
    // Bodies are read by the door itself, whatever type `curl -d` gave them.
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) =>
      done(null, body),
    );
    for (const route of door.routes) {
      const path = httpPathOf(route.operation);
      scope.post<{ Body?: Buffer }>(path, async (request, reply) => {
        const header = headerOf(request);
        const parent = { traceparent: header('traceparent'), tracestate: header('tracestate') };
        const isAbandoned = (): boolean => !request.socket.writable;
        const answer = await inSpan(`POST ${path}`, { kind: SpanKind.SERVER, parent }, () =>
          route.answer({ body: request.body ?? Buffer.alloc(0), header, isAbandoned }),
        );
        return (answer.failure ? withStatus(reply, answer.failure) : reply).send(answer.reply);
      });
    }
  });
}
