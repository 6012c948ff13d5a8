import { once } from 'node:events';
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { InFlight, within } from '#concurrency';
import { messageOf } from '#contracts';
import { metricsPage } from '#telemetry';

/** Longer than the idle timeout of common load balancers, which would otherwise race the close. */
const KEEP_ALIVE_MS = 75_000;
const UPLOAD_MS_MAX = 3_600_000;

/** Listens before the service's dependencies are there, so that liveness never depends on them. */
export class HttpServer {
  /** Says what keeps the service from being ready. */
  problems: () => Promise<string[]> = () => Promise.resolve(['starting']);
  application?: RequestListener;
  private isStopping = false;
  private readonly inFlight = new InFlight();
  private readonly server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: UPLOAD_MS_MAX, noDelay: true },
    (request, response) => {
      if (this.isStopping) response.setHeader('connection', 'close');
      const probe = this.probe(request, response);
      if (probe) return void probe.catch((error: unknown) => send(response, 500, messageOf(error)));
      if (!this.application) return turnAway(response);
      this.inFlight.enter();
      response.once('close', () => this.inFlight.leave());
      this.application(request, response);
    },
  );

  /** Returns the URL that it answers on. */
  async listen({ host, port }: { host: string; port: number }): Promise<string> {
    await once(this.server.listen(port, host), 'listening');
    const address = this.server.address() as AddressInfo;
    return `http://${host.includes(':') ? `[${host}]` : host}:${address.port}`;
  }

  /** Requests are still served, but readiness fails and no connection is kept for another. */
  announceStop(): void {
    this.isStopping = true;
    this.problems = () => Promise.resolve(['stopping']);
  }

  /** The port stays open, so that a draining service is alive and can be scraped. */
  async drain(timeoutMs: number): Promise<void> {
    this.application = undefined;
    await within(timeoutMs, this.inFlight.idle());
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private probe(request: IncomingMessage, response: ServerResponse): Promise<void> | undefined {
    const path = request.url?.split('?')[0];
    if (path === '/healthz') return Promise.resolve(send(response, 200, 'ok'));
    if (path === '/metrics') return sendMetrics(request, response);
    if (path !== '/readyz') return undefined;
    return this.problems().then((problems) =>
      problems.length > 0 ? send(response, 503, problems.join('\n')) : send(response, 200, 'ok'),
    );
  }
}

/** Metrics name tenants and need no key, and the gateway's port is what an ingress publishes. */
async function sendMetrics({ headers }: IncomingMessage, response: ServerResponse): Promise<void> {
  if (headers.forwarded === undefined && headers['x-forwarded-for'] === undefined) {
    return send(response, 200, await metricsPage());
  }
  send(response, 404, 'Metrics are not served through a proxy. Scrape each replica directly.');
}

function turnAway(response: ServerResponse): void {
  const message = 'This replica is not taking requests, and has not read this one. Send it again.';
  response
    .writeHead(503, { 'content-type': 'application/json', 'retry-after': '1' })
    .end(JSON.stringify({ error: { code: 'unavailable', message } }));
}

function send(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
}
