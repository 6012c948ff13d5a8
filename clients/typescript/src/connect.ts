import { Fault } from './wire/index.ts';
import { Files } from './files/files.ts';
import { headerValue, Requester } from './requester.ts';
import { RETRY_DEFAULTS, type RetryPolicy } from './retry.ts';
import { ToolplaneClient } from './toolplane-client.ts';
import { HttpTransport } from './transports/http-transport.ts';
import { type NatsLike, type NatsOptions, NatsTransport } from './transports/nats-transport.ts';

/** Under the 30 s after which many proxies close a quiet request. */
const WAIT_DEFAULT_MS = 20_000;
const WAIT_MAX_MS = 60_000;
const TIMEOUT_DEFAULT_MS = 10_000;

export interface ConnectOptions {
  /** A key or a token, which decides the tenant. A function is asked before each request. */
  key: string | (() => string | Promise<string>);
  /** Where the HTTP API is. Beside `nats`, it carries only files. */
  url?: string;
  /** An open connection, or the options to open one with. */
  nats?: NatsLike | NatsOptions;
  /** Needed only with a master key. */
  tenant?: string;
  /** How long one request waits for a call before the client asks again. */
  waitMs?: number;
  /** How much longer than that a reply may take before it counts as silence. */
  timeoutMs?: number;
  retry?: Partial<RetryPolicy>;
}

export async function connect(options: ConnectOptions): Promise<ToolplaneClient> {
  const { key, tenant, waitMs = WAIT_DEFAULT_MS, timeoutMs = TIMEOUT_DEFAULT_MS } = options;
  if (!Number.isInteger(waitMs) || waitMs < 0 || waitMs > WAIT_MAX_MS) {
    throw new Fault('bad_request', `waitMs must be a whole number from 0 to ${WAIT_MAX_MS}.`);
  }
  const authorization = async (): Promise<string> =>
    `Bearer ${headerValue('key', typeof key === 'function' ? (await key()).trim() : key)}`;
  await authorization();
  const headers: Record<string, string> = {};
  if (tenant) headers['Toolplane-Tenant'] = headerValue('tenant', tenant);

  const settings = {
    authorization,
    headers,
    waitMs,
    timeoutMs,
    retry: { ...RETRY_DEFAULTS, ...options.retry },
  };
  const http = options.url ? httpAt(options.url) : undefined;
  const transport = options.nats ? await NatsTransport.open(options.nats) : http;
  if (!transport) throw new Fault('bad_request', 'Give either url (for HTTP) or nats.');
  const requester = new Requester(transport, settings);
  return new ToolplaneClient(requester, new Files(requester, http));
}

function httpAt(url: string): HttpTransport {
  if (!/^https?:\/\/[^@?#]+$/.test(url) || !URL.canParse(url)) {
    const hint = 'For NATS, give nats: { servers }.';
    throw new Fault('bad_request', `url must look like http://host:port. ${hint}`);
  }
  return new HttpTransport(url);
}
