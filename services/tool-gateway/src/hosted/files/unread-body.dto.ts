import { buffer } from 'node:stream/consumers';

import { RouteConfig } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyRequest } from 'fastify';

import { decode, Fault, parseJson, type Shape } from '#contracts';

const UNREAD_TYPE = 'application/x-unread';

/** Leaves a route's body on the socket, whatever its type and size, until the key is checked. */
export const ReadsOwnBody = (): MethodDecorator => RouteConfig({ readsOwnBody: true });

export function allowUnreadBodies(fastify: FastifyInstance): void {
  fastify.addContentTypeParser(UNREAD_TYPE, (_request, _body, done) => done(null));
  fastify.addHook('onRequest', (request, _reply, done) => {
    if ('readsOwnBody' in request.routeOptions.config)
      request.headers['content-type'] = UNREAD_TYPE;
    done();
  });
}

/** Giving up half way leaves the connection open, so that the caller still hears why. */
export async function* bodyOf(request: FastifyRequest, bytesMax: number): AsyncGenerator<Buffer> {
  const tooLarge = new Fault(
    'too_large',
    `The body is larger than the limit of ${bytesMax} bytes.`,
  );
  if (Number(request.headers['content-length']) > bytesMax) throw tooLarge;
  let size = 0;
  try {
    for await (const chunk of request.raw.iterator({ destroyOnReturn: false })) {
      size += (chunk as Buffer).length;
      if (size > bytesMax) break;
      yield chunk as Buffer;
    }
  } catch {
    throw new Fault('bad_request', 'The connection ended before the body did.');
  } finally {
    // The rest is thrown away, or it would block the connection's next request.
    request.raw.resume();
  }
  if (size > bytesMax) throw tooLarge;
}

export async function messageIn<Message>(
  request: FastifyRequest,
  shape: Shape<Message>,
  bytesMax: number,
): Promise<Message> {
  return decode(shape, parseJson(await buffer(bodyOf(request, bytesMax))));
}
