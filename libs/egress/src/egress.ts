import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { LRUCache } from 'lru-cache';
import { Fault } from '#contracts';
import { Allowance } from './allowance.ts';
import { Deadline } from './deadline.ts';
import { type Fetch, fetchThrough } from './fetch.adapter.ts';
import type { EgressOptions, EgressReply, EgressRequest, EgressStream } from './egress.types.ts';
import { followRedirect, isRedirect, parseUrl } from './redirect.ts';
import { cappedBody, replyHeaders } from './reply-body.ts';
import { resolveName } from './route-planner.ts';
import { type Hop, Transport } from './transport.ts';

const DEFAULT_TIMEOUT_MS = 30_000;
const DEFAULT_BYTES_MAX = 10 * 1024 * 1024;
const DEFAULT_REDIRECTS_MAX = 5;
const SHARED_GUARDS_MAX = 64;

/**
 * An HTTP client for URLs that others supply. Bugs aside, it throws only Faults: `denied`,
 * `too_large`, `timeout`, `cancelled` or `unavailable`. An HTTP error status is an ordinary reply.
 */
export class Egress {
  private readonly transport: Transport;

  constructor({
    allowPrivate,
    resolve = resolveName,
    environment = process.env,
    ca,
  }: EgressOptions) {
    const allowance = new Allowance(allowPrivate);
    this.transport = new Transport({ allowance, resolve, environment }, ca);
  }

  /** For SDKs that take a `fetch`, with the default limits. */
  readonly fetch: Fetch = this.fetchWith({});

  /** A `fetch` with other limits. `Infinity` suits an event stream that its signal ends. */
  fetchWith(limits: Pick<EgressRequest, 'timeoutMs' | 'bytesMax' | 'redirectsMax'>): Fetch {
    return fetchThrough((url, request) => this.stream(url, { ...limits, ...request }));
  }

  async request(url: string | URL, request: EgressRequest = {}): Promise<EgressReply> {
    const reply = await this.stream(url, request);
    const chunks: Buffer[] = [];
    for await (const chunk of reply.body) chunks.push(chunk);
    const { status, headers } = reply;
    return { status, headers, url: reply.url, body: Buffer.concat(chunks) };
  }

  /** Resolves at the headers. The caller reads `body` or calls `cancel`. */
  async stream(url: string | URL, request: EgressRequest = {}): Promise<EgressStream> {
    const { timeoutMs = DEFAULT_TIMEOUT_MS, bytesMax = DEFAULT_BYTES_MAX } = request;
    const first = firstHop(parseUrl(url), request);
    const deadline = new Deadline(first.url.host, timeoutMs, request.signal);
    const { hop, message } = await this.follow(first, request, deadline.signal).catch((error) => {
      deadline.release();
      throw deadline.explain(error);
    });
    const cancel = (): void => {
      deadline.release();
      message.destroy();
    };
    async function* body(): AsyncGenerator<Buffer> {
      try {
        yield* cappedBody(message, hop.url.host, bytesMax);
        // A body that ends with its connection looks whole even when the deadline cut it.
        deadline.signal.throwIfAborted();
      } catch (error) {
        throw deadline.explain(error);
      } finally {
        cancel();
      }
    }
    const status = message.statusCode ?? 0;
    return { status, headers: replyHeaders(message), url: hop.url.href, body: body(), cancel };
  }

  /** A checked connection to an http or https URL's server, for a WebSocket. */
  async connect(url: string | URL, request: EgressRequest = {}): Promise<Socket> {
    const target = parseUrl(url);
    const { timeoutMs = DEFAULT_TIMEOUT_MS, signal } = request;
    const deadline = new Deadline(target.host, timeoutMs, signal);
    try {
      return await this.transport.connect(target, deadline.signal);
    } catch (error) {
      throw deadline.explain(error);
    } finally {
      deadline.release();
    }
  }

  /** Ends every connection. Optional: idle ones close by themselves and hold no process open. */
  close(): void {
    this.transport.close();
  }

  private async follow(
    first: Hop,
    { redirectsMax = DEFAULT_REDIRECTS_MAX, redirect, checkUrl }: EgressRequest,
    signal: AbortSignal,
  ): Promise<{ hop: Hop; message: IncomingMessage }> {
    let hop = first;
    for (let redirects = 0; redirects <= redirectsMax; redirects += 1) {
      checkUrl?.(hop.url);
      const message = await this.transport.send(hop, signal);
      const { statusCode = 0, headers } = message;
      if (redirect === 'manual' || !isRedirect(statusCode) || headers.location === undefined) {
        return { hop, message };
      }
      message.destroy();
      hop = followRedirect(hop, statusCode, headers.location);
    }
    throw new Fault('denied', `${first.url.host} redirected more than ${redirectsMax} times.`);
  }
}

function firstHop(url: URL, { method = 'GET', headers = {}, body, onSent }: EgressRequest): Hop {
  const given = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  const defaults = { 'user-agent': 'toolplane', 'accept-encoding': 'gzip, br' };
  const merged = { ...defaults, ...Object.fromEntries(given) };
  return { url, method: method.toUpperCase(), headers: merged, body, onSent };
}

const sharedGuards = new LRUCache<string, Egress>({ max: SHARED_GUARDS_MAX });

/** The process's guard for this allowance, so that calls share its open connections. */
export function egressFor(allowPrivate: readonly string[]): Egress {
  const key = JSON.stringify(allowPrivate);
  const egress = sharedGuards.get(key) ?? new Egress({ allowPrivate });
  sharedGuards.set(key, egress);
  return egress;
}
