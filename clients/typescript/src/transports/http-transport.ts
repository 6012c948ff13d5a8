import { Fault, isJsonObject, messageOf, parseMessage } from '../wire/index.ts';
import { throwIfRefused } from './error-reply.ts';
import { Silence } from './silence-fault.ts';
import type { Exchange, Message, Transport } from './transport.ts';

const SUBJECT_PREFIX = 'toolplane.';
const NEVER_SENT = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN']);

interface Answer {
  url: string;
  ok: boolean;
  status: number;
  bytes: Uint8Array<ArrayBuffer>;
}

export class HttpTransport implements Transport {
  private readonly baseUrl: string;

  constructor(url: string) {
    this.baseUrl = url.replace(/\/$/, '');
  }

  async send(subject: string, message: Message): Promise<unknown> {
    const path = subject.slice(SUBJECT_PREFIX.length).replaceAll('.', '/');
    const headers = { ...message.headers, 'Content-Type': 'application/json' };
    return replyIn(await exchangeWith('POST', `${this.baseUrl}/${path}`, { ...message, headers }));
  }

  async put(route: string, exchange: Exchange): Promise<unknown> {
    const headers = { ...exchange.headers, 'Content-Type': 'application/octet-stream' };
    return replyIn(await exchangeWith('PUT', this.baseUrl + route, { ...exchange, headers }));
  }

  async get(route: string, exchange: Exchange): Promise<Uint8Array<ArrayBuffer>> {
    const answer = await exchangeWith('GET', this.baseUrl + route, exchange);
    if (answer.status === 200) return answer.bytes;
    throwIfRefused(replyIn(answer));
    throw foreignFault(answer);
  }

  async close(): Promise<void> {}
}

function replyIn(answer: Answer): unknown {
  const reply = parseObject(answer.bytes);
  if (reply && (answer.ok || isJsonObject(reply.error))) return reply;
  throw foreignFault(answer);
}

/** For what a proxy wrote, or some other server. */
function foreignFault({ url, status }: Answer): Fault {
  if (status >= 500 || status === 408) return new Silence(`${url} gave status ${status}`);
  if (status === 429) return new Fault('overloaded', `${url} gave status 429.`);
  if (status === 413) return new Fault('too_large', `${url} gave status 413.`);
  return new Fault('bad_request', `${url} gave status ${status} and no Toolplane reply.`);
}

async function exchangeWith(
  method: string,
  url: string,
  { body, headers, timeoutMs, signal }: Exchange,
): Promise<Answer> {
  const ending = new AbortController();
  const end = (): void => ending.abort(new Error(`no reply in ${timeoutMs} ms`));
  const timer = setTimeout(end, timeoutMs);
  signal?.addEventListener('abort', end);
  try {
    const response = await fetch(url, {
      method,
      headers,
      body,
      redirect: 'manual',
      signal: ending.signal,
    });
    const { ok, status } = response;
    return { url, ok, status, bytes: new Uint8Array(await response.arrayBuffer()) };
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

function parseObject(bytes: Uint8Array): Record<string, unknown> | undefined {
  try {
    const value: unknown = parseMessage(new TextDecoder().decode(bytes));
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
