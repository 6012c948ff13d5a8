import { setTimeout as delay } from 'node:timers/promises';
import {
  type FetchLike,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { LineRewriter, markIntegers, messageOf, unmarkRequest } from '#contracts';
import { CREDENTIALS_REFUSED, Undelivered, undeliveredIfUnconnected } from './delivery-errors.ts';
import type { HttpEndpoint } from './endpoint.ts';
import { OutputThrottle, oversized, UPSTREAM_MESSAGE_BYTES_MAX } from './output-throttle.ts';
import { refusesCredentials, requireSession } from './refusals.ts';

/** Marks the answer that stands in for one whose stream ended early. No server sends it. */
export const STREAM_ENDED = -1_032_000;

const EVENT_END = /\n\r?\n|\r\r/;

export function httpTransport(
  endpoint: HttpEndpoint,
  onBroken: (reason: string) => void,
): Transport {
  const url = new URL(endpoint.url);
  const options = {
    requestInit: { headers: endpoint.headers },
    fetch: classified({ ...endpoint, fetch: bounded(endpoint.fetch, onBroken) }),
  };
  if (endpoint.transport === 'streamable-http') return new StreamableTransport(url, options);

  const transport = new SSEClientTransport(url, options);
  // Left alone, the event source would open a new session that was never initialised.
  transport.onerror = (error) => {
    if (error instanceof SseError) onBroken(`its event stream failed (${error.message})`);
  };
  return transport;
}

/** Fails a request whose stream ends without an answer. The SDK would let it wait for its timeout. */
class StreamableTransport extends StreamableHTTPClientTransport {
  override send(
    ...[message, options]: Parameters<StreamableHTTPClientTransport['send']>
  ): Promise<void> {
    if (!('id' in message && 'method' in message) || options?.onRequestStreamEnd) {
      return super.send(message, options);
    }
    const error = { code: STREAM_ENDED, message: 'its stream ended before the answer' };
    const onRequestStreamEnd = (): void =>
      this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

/** Tells apart the failures after which the server has certainly done nothing. */
function classified({ fetch, transport }: HttpEndpoint): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, init).catch(undeliveredIfUnconnected);
    if (init?.method !== 'POST' || response.ok) return response;

    const exchange = { fetch, url, init };
    if (response.status === 401 && (await refusesCredentials(exchange))) {
      await response.body?.cancel();
      throw new Undelivered(CREDENTIALS_REFUSED);
    }
    const hasSession = transport === 'sse' || new Headers(init.headers).has('mcp-session-id');
    if (hasSession && (response.status === 404 || response.status === 400)) {
      await requireSession(response, exchange);
    }
    return response;
  };
}

function bounded(fetch: FetchLike, onBroken: (reason: string) => void): FetchLike {
  const throttle = new OutputThrottle();
  return async (url, init) => {
    throttle.expectAnswer();
    const response = await fetch(url, unmarkRequest(init));
    if (!response.body) return response;

    const isEventStream = response.headers.get('content-type')?.includes('text/event-stream');
    const lines = new LineRewriter(response.ok ? markIntegers : String);
    let messageBytes = 0;
    const meter = new TransformStream<Uint8Array, Uint8Array>({
      async transform(chunk, controller) {
        try {
          messageBytes += chunk.length;
          if (messageBytes > UPSTREAM_MESSAGE_BYTES_MAX) throw oversized();
          if (isEventStream && EVENT_END.test(Buffer.from(chunk).toString('latin1'))) {
            messageBytes = 0;
          }
          const waitMs = isEventStream ? throttle.admit(chunk) : 0;
          if (waitMs > 0) await delay(waitMs);
        } catch (error) {
          onBroken(messageOf(error));
          throw error;
        }
        controller.enqueue(lines.push(chunk));
      },
      flush: (controller) => controller.enqueue(lines.flush()),
    });
    const { status, statusText, headers } = response;
    return new Response(response.body.pipeThrough(meter), { status, statusText, headers });
  };
}
