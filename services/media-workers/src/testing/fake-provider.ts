import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface Seen {
  /** Such as `POST /search?x=1`. */
  line: string;
  headers: http.IncomingHttpHeaders;
  bytes: Buffer;
  json: any;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
  body?: string | Buffer;
  /** Never answers. */
  hang?: boolean;
}
type Answer = Reply | ((request: Seen) => Reply | Promise<Reply>);

/** A loopback server that replays scripted replies and keeps the requests that it got. */
export class FakeProvider {
  readonly seen: Seen[] = [];
  private readonly routes = new Map<string, Answer[]>();
  readonly server = http.createServer((request, response) => {
    this.answer(request, response).catch(() => response.destroy());
  });

  static async start() {
    const fake = new FakeProvider();
    await once(fake.server.listen(0, '127.0.0.1'), 'listening');
    return fake;
  }

  get url() {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get lines() {
    return this.seen.map(({ line }) => line);
  }

  /** Answers in turn, and then repeats the last answer. The route has no query. */
  on(route: string, ...answers: Answer[]) {
    this.routes.set(route, answers);
    return this;
  }

  reset() {
    this.routes.clear();
    this.seen.length = 0;
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  private async answer(request: http.IncomingMessage, response: http.ServerResponse) {
    const bytes = await buffer(request);
    const { headers } = request;
    const isJson = headers['content-type']?.includes('json') && bytes.length > 0;
    const line = `${request.method} ${request.url}`;
    const seen = { line, headers, bytes, json: isJson ? JSON.parse(String(bytes)) : undefined };
    this.seen.push(seen);
    const answers = this.routes.get(line.split('?')[0]!) ?? [{ status: 404 }];
    const answer = answers.length > 1 ? answers.shift()! : answers[0]!;
    const reply = typeof answer === 'function' ? await answer(seen) : answer;
    if (reply.hang) return;
    const type = reply.json === undefined ? {} : { 'content-type': 'application/json' };
    response.writeHead(reply.status ?? 200, { ...type, ...reply.headers });
    response.end(reply.body ?? JSON.stringify(reply.json));
  }
}

export function formOf({ bytes, headers }: Seen) {
  const init = { headers: { 'content-type': headers['content-type']! } };
  return new Response(new Uint8Array(bytes), init).formData();
}
