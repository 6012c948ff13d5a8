import type { EgressRequest, EgressStream } from './egress.types.ts';

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

const BODILESS_STATUSES = new Set([204, 205, 304]);

export function fetchThrough(
  stream: (url: string, request: EgressRequest) => Promise<EgressStream>,
): Fetch {
  return async (input, init) => {
    // A Request's own signal stops following the caller's once the Request is collected.
    const signal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    const request = new Request(input, { ...init, signal: null });
    // Callers of fetch recognise an abort by the signal's own reason.
    const rethrow = (error: unknown): never => {
      throw signal?.aborted ? signal.reason : error;
    };
    const reply = await stream(request.url, {
      method: request.method,
      headers: Object.fromEntries(request.headers),
      body: request.body ? Buffer.from(await request.arrayBuffer()) : undefined,
      signal,
      ...(request.redirect === 'manual' && { redirect: 'manual' }),
      ...(request.redirect === 'error' && { redirectsMax: 0 }),
    }).catch(rethrow);

    const bodiless = BODILESS_STATUSES.has(reply.status);
    if (bodiless) reply.cancel();
    const response = new Response(bodiless ? null : webStream(reply, rethrow), reply);
    return Object.defineProperty(response, 'url', { value: reply.url });
  };
}

function webStream(reply: EgressStream, rethrow: (error: unknown) => never): ReadableStream {
  return new ReadableStream({
    async pull(controller) {
      const next = await reply.body.next().catch(rethrow);
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: reply.cancel,
  });
}
