import { Fault, isJsonObject, messageOf, parseMessage } from '../wire/index.ts';
import { Silence } from './silence-fault.ts';
import type { Exchange, Transport } from './transport.ts';

const SUBJECT_PREFIX = 'toolplane.';
const NEVER_SENT = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN']);

export class HttpTransport implements Transport {
  private readonly baseUrl: string;

  constructor(url: string) {
    this.baseUrl = url.replace(/\/$/, '');
  }

  async send(exchange: Exchange): Promise<unknown> {
    const path = exchange.subject.slice(SUBJECT_PREFIX.length).replaceAll('.', '/');
    const url = `${this.baseUrl}/${path}`;
    const { status, text } = await post(url, exchange);
    const reply = parseObject(text);
    if (reply && (status < 300 || isJsonObject(reply.error))) return reply;

    // What follows was written by a proxy, or by some other server.
    if (status >= 500 || status === 408) throw new Silence(`${url} gave status ${status}`);
    if (status === 429) throw new Fault('overloaded', `${url} gave status 429.`);
    if (status === 413) throw new Fault('too_large', `${url} gave status 413.`);
    throw new Fault('bad_request', `${url} gave status ${status} and no Toolplane reply.`);
  }

  async close(): Promise<void> {}
}

async function post(
  url: string,
  { body, headers, timeoutMs, signal }: Exchange,
): Promise<{ status: number; text: string }> {
  const ending = new AbortController();
  const end = (): void => ending.abort(new Error(`no reply in ${timeoutMs} ms`));
  const timer = setTimeout(end, timeoutMs);
  signal?.addEventListener('abort', end);
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { ...headers, 'Content-Type': 'application/json' },
      body,
      redirect: 'manual',
      signal: ending.signal,
    });
    return { status: response.status, text: await response.text() };
  } catch (error) {
    signal?.throwIfAborted();
    const { cause } = error as { cause?: { code?: string } };
    if (cause?.code && NEVER_SENT.has(cause.code)) {
      throw new Fault('unavailable', `Toolplane cannot be reached at ${url} (${cause.code}).`);
    }
    throw new Silence(messageOf(cause ?? error));
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', end);
  }
}

function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = parseMessage(text);
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
