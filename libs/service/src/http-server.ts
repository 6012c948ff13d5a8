import { once } from 'node:events';
import { createServer, type RequestListener, type ServerResponse } from 'node:http';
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
  private readonly inFlight = new InFlight();
  private readonly server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: UPLOAD_MS_MAX, noDelay: true },
    (request, response) => {
      const probe = this.probe(request.url?.split('?')[0], response);
      if (probe) return void probe.catch((error: unknown) => send(response, 500, messageOf(error)));
      if (!this.application) return send(response, 503, 'This service is not taking requests.');
      this.inFlight.enter();
      response.once('close', () => this.inFlight.leave());
      if (!this.server.listening) response.setHeader('connection', 'close');
      this.application(request, response);
    },
  );

  /** Returns the URL that it answers on. */
  async listen({ host, port }: { host: string; port: number }): Promise<string> {
    await once(this.server.listen(port, host), 'listening');
    const address = this.server.address() as AddressInfo;
    return `http://${host.includes(':') ? `[${host}]` : host}:${address.port}`;
  }

  async drain(timeoutMs: number): Promise<void> {
    this.server.close();
    await within(timeoutMs, this.inFlight.idle());
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private probe(path: string | undefined, response: ServerResponse): Promise<void> | undefined {
    if (path === '/healthz') return Promise.resolve(send(response, 200, 'ok'));
    if (path === '/metrics') return metricsPage().then((page) => send(response, 200, page));
    if (path !== '/readyz') return undefined;
    return this.problems().then((problems) =>
      problems.length > 0 ? send(response, 503, problems.join('\n')) : send(response, 200, 'ok'),
    );
  }
}

function send(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${text}\n`);
}
