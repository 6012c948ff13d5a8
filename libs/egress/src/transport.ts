import http from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { bareHost } from './address-classifier.ts';
import { dial, dialProxy, proxyHeaders } from './dialler.ts';
import { basicCredentials, portOf } from './proxy-selector.ts';
import { planRoute, type Route, type RouteRules } from './route-planner.ts';

/** Below the five seconds after which many servers hang up, so that a reused socket is alive. */
const IDLE_SOCKET_MS_MAX = 4_000;
const IDLE_SOCKETS_PER_HOST_MAX = 16;

export type RequestBody = string | Uint8Array | AsyncIterable<Uint8Array>;

/** One request on the wire. Header names are lower case. */
export interface Hop {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: RequestBody;
  onSent?: () => void;
}

type DialOptions = http.RequestOptions & { dial?: () => Promise<Socket> };

class DiallingAgent extends http.Agent {
  constructor() {
    super({
      keepAlive: true,
      timeout: IDLE_SOCKET_MS_MAX,
      maxFreeSockets: IDLE_SOCKETS_PER_HOST_MAX,
    });
  }

  override createConnection(
    options: DialOptions,
    done: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    options.dial?.().then((socket) => done(null, socket), done as (error: Error) => void);
  }
}

export const isStream = (body?: RequestBody): body is AsyncIterable<Uint8Array> =>
  typeof body === 'object' && Symbol.asyncIterator in body;

/** Sends single requests. Its sockets are its own, so none outlives the rules that admitted it. */
export class Transport {
  private readonly plainAgent = new DiallingAgent();
  private readonly secureAgent = new DiallingAgent();

  constructor(
    private readonly rules: RouteRules,
    private readonly ca?: string,
  ) {}

  async connect(url: URL, signal: AbortSignal): Promise<Socket> {
    return dial(url, await this.plan(url, signal), signal, this.ca);
  }

  async send(hop: Hop, signal: AbortSignal): Promise<http.IncomingMessage> {
    const route = await this.plan(hop.url, signal);
    const request = http.request(this.optionsFor(hop, route, signal));
    const abort = (): void => void request.destroy(signal.reason);
    signal.addEventListener('abort', abort, { once: true });
    request.once('finish', () => hop.onSent?.());
    let answered = false;
    request.once('response', () => (answered = true));
    return new Promise((resolve, reject) => {
      request.on('response', resolve).on('error', (error: NodeJS.ErrnoException) => {
        // The server closed an idle connection just as it was reused. Only a read may be repeated.
        const isStale = request.reusedSocket && error.code === 'ECONNRESET';
        if (isStale && hop.method === 'GET' && !answered) resolve(this.send(hop, signal));
        else reject(error);
      });
      request.on('close', () => {
        signal.removeEventListener('abort', abort);
        reject(new Error('the connection closed without a reply'));
      });
      if (isStream(hop.body)) pipeline(hop.body, request).catch(reject);
      else request.end(hop.body);
    });
  }

  close(): void {
    this.plainAgent.destroy();
    this.secureAgent.destroy();
  }

  /** A name look-up cannot be interrupted, so the wait for it is. */
  private plan(url: URL, signal: AbortSignal): Promise<Route> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const abort = (): void => reject(signal.reason);
      signal.addEventListener('abort', abort, { once: true });
      planRoute(url, this.rules)
        .finally(() => signal.removeEventListener('abort', abort))
        .then(resolve, reject);
    });
  }

  private optionsFor(hop: Hop, route: Route, signal: AbortSignal): DialOptions {
    const { url, method, body } = hop;
    const authorization = basicCredentials(url);
    const length = body === undefined || isStream(body) ? undefined : Buffer.byteLength(body);
    const headers = {
      ...(authorization && { authorization }),
      ...hop.headers,
      ...(length !== undefined && { 'content-length': length }),
      host: url.host,
    };
    const secure = url.protocol === 'https:';
    const agent = secure ? this.secureAgent : this.plainAgent;
    const path = url.pathname + url.search;
    const options = { agent, method, host: bareHost(url), port: portOf(url), path, headers };
    if (secure || route.via === 'direct' || route.target !== options.host) {
      return { ...options, dial: () => dial(url, route, signal, this.ca) };
    }
    // Many proxies tunnel only to port 443, so plain HTTP is forwarded where no address is pinned.
    return {
      ...options,
      path: url.origin + path,
      headers: { ...headers, ...proxyHeaders(route.proxy) },
      dial: () => dialProxy(route.proxy, signal),
    };
  }
}
