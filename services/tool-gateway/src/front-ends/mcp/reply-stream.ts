import type { ServerResponse } from 'node:http';
import { stringifyJson } from '#contracts';

const KEEP_ALIVE_MS = 15_000;

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  const text = stringifyJson(body);
  const length = Buffer.byteLength(text);
  response.writeHead(status, { 'Content-Type': 'application/json', 'Content-Length': length });
  response.end(text);
}

/** A reply that is plain JSON when it is quick, and an event stream that proxies keep open when not. */
export class ReplyStream {
  private readonly keepAlive = setInterval(() => this.write(': waiting\n\n'), KEEP_ALIVE_MS);

  constructor(private readonly response: ServerResponse) {
    response.once('close', () => clearInterval(this.keepAlive));
    if (response.destroyed) clearInterval(this.keepAlive);
  }

  open(): void {
    this.write(': open\n\n');
  }

  send(message: object): void {
    this.write(`event: message\ndata: ${stringifyJson({ jsonrpc: '2.0', ...message })}\n\n`);
  }

  end(message?: object, status = 200): void {
    clearInterval(this.keepAlive);
    if (message && !this.response.headersSent) {
      return sendJson(this.response, status, { jsonrpc: '2.0', ...message });
    }
    if (message) this.send(message);
    this.response.end();
  }

  private write(text: string): void {
    if (!this.response.headersSent) {
      this.response.writeHead(200, {
        'Content-Type': 'text/event-stream',
        'Cache-Control': 'no-cache',
        'X-Accel-Buffering': 'no',
      });
    }
    this.response.write(text);
  }
}
