import { buffer } from 'node:stream/consumers';
import type { FastifyRequest } from 'fastify';
import type { Envelope } from '#bus';
import { type Actor, decode, Fault, type JsonObject, parseJson, type Shape } from '#contracts';
import type { Principal } from '../../calls/access.ts';
import { type Endpoint, type HttpRequest, inputsIn } from './endpoints.ts';
import { validatorOf } from './validation.ts';

/** Room for the largest skill in base64. */
const UPLOAD_BYTES_MAX = 32 * 1024 * 1024;

export const headerOf =
  (request: Pick<FastifyRequest, 'headers'>): Envelope['header'] =>
  (name) =>
    String(request.headers[name.toLowerCase()] ?? '');

export const actorOf = ({ kind, tenant = '', id, name, userId }: Principal): Actor => ({
  kind,
  tenant,
  key_id: id,
  name,
  user_id: userId,
});

/** Makes the request of an admin route's operation out of an HTTP request. */
export function readerOf(
  endpoint: Endpoint,
): (http: HttpRequest, principal: Principal) => Promise<JsonObject> {
  const { operation, inputs, sets = [], drops = [], upload, complete } = endpoint;
  const [readQuery, readBody] = (['query', 'body'] as const).map((place) => {
    const taken = inputsIn(endpoint, place);
    return taken.length > 0 ? validatorOf(taken) : undefined;
  });
  const takesName = operation.request.fields.some(
    ([field, type]) => field === 'actor' && type === 'string',
  );
  return async (http, principal) => {
    if (JSON.stringify([http.params, readQuery && http.query]).includes('\\u0000')) {
      throw new Fault('bad_request', 'The URL holds a NUL character.');
    }
    const given = {
      path: http.params,
      query: readQuery?.(http.query),
      body: readBody?.(http.body ?? {}),
    };
    const fields: JsonObject = Object.fromEntries(sets.map((field) => [field, true]));
    for (const input of inputs.filter(({ name }) => !drops.includes(name))) {
      const holder = input.within ? ((fields[input.within] ??= {}) as JsonObject) : fields;
      holder[input.field] = given[input.in]?.[input.name] ?? input.default;
    }
    const actor = takesName ? principal.name : actorOf(principal);
    const whole = { ...fields, ...complete?.(http), actor };
    const request = decode(operation.request, whole) as JsonObject;
    if (upload) {
      const body = await buffer(bodyOf(http, UPLOAD_BYTES_MAX));
      request[upload] = decode(uploadShape(endpoint), parseJson(body));
    }
    return request;
  };
}

export function uploadShape({ id, operation, upload }: Endpoint): Shape {
  const type = operation.request.fields.find(([field]) => field === upload)?.[1];
  if (typeof type !== 'function') throw new Error(`The upload of ${id} must be a message.`);
  return type();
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
