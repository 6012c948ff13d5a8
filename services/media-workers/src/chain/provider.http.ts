import type { z } from 'zod';
import { isJsonObject, type JsonObject } from '#contracts';
import type { EgressReply, EgressRequest, RequestBody } from '#egress';
import type { Account } from './provider.account.ts';
import { detailOf, kindOfStatus, networkFailure } from './provider.failure.ts';
import { ProviderFailure, retryAfterMsOf } from './provider.failure.ts';
import { type Usage, usageIn } from './provider.usage.ts';

export const REPLY_BYTES_MAX = 100 * 1024 * 1024;
const DOWNLOAD_BYTES_MAX = 200 * 1024 * 1024;

export interface Payload {
  headers?: Record<string, string>;
  body?: RequestBody;
}

export type ProviderRequest = Payload & Pick<EgressRequest, 'method' | 'timeoutMs' | 'bytesMax'>;

export const jsonPayload = (value: unknown): Payload => ({
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(value),
});

/** One attempt's line to a provider: its key, base URL, caps and classes of error. */
export class ProviderHttp {
  readonly usage: Usage = { inputTokens: 0, outputTokens: 0 };

  constructor(
    readonly account: Account,
    readonly signal: AbortSignal,
    private readonly params: JsonObject = {},
  ) {}

  /** Lays the `params` of the provider's settings over a request's body. */
  withParams(body: JsonObject): JsonObject {
    return overlay(body, this.params);
  }

  async get<Shape extends z.ZodType>(path: string, shape: Shape): Promise<z.output<Shape>> {
    return this.read(await this.send(path, { method: 'GET' }), shape);
  }

  async post<Shape extends z.ZodType>(
    path: string,
    body: JsonObject,
    shape: Shape,
  ): Promise<z.output<Shape>> {
    return this.read(await this.send(path, jsonPayload(this.withParams(body))), shape);
  }

  async postForBytes(path: string, body: JsonObject): Promise<Buffer> {
    const reply = await this.send(path, jsonPayload(this.withParams(body)));
    const isJson = reply.headers['content-type']?.includes('json');
    if (reply.status >= 300 || isJson) throw failureOf(reply);
    return reply.body;
  }

  /** Gives any status back. `path` is below the base URL, or a whole URL made from it. */
  send(path: string | URL, request: ProviderRequest): Promise<EgressReply> {
    const { baseUrl, egress, headers } = this.account;
    const url = typeof path === 'string' ? baseUrl + path : path;
    const options = { ...this.defaults, ...request, headers: { ...headers, ...request.headers } };
    return egress.request(url, { ...options, redirect: 'manual' }).catch(throwAsFailure);
  }

  /** Sends to a URL that a reply named. */
  sendToReplyUrl(url: string, request: ProviderRequest): Promise<EgressReply> {
    const headers = { ...this.credentialsFor(url), ...request.headers };
    const options = { ...this.defaults, ...request, headers };
    return this.account.replyEgress.request(url, options).catch(throwAsFailure);
  }

  /** Streams a file that a reply named. Only with `withKey` may the key go along. */
  async *download(url: string, { withKey = false } = {}): AsyncGenerator<Buffer> {
    const headers = withKey ? this.credentialsFor(url) : {};
    const options = { ...this.defaults, method: 'GET', bytesMax: DOWNLOAD_BYTES_MAX, headers };
    const reply = await this.account.replyEgress.stream(url, options).catch(throwAsFailure);
    try {
      if (reply.status >= 300) {
        const kind = reply.status >= 500 ? 'unavailable' : 'bad_reply';
        throw new ProviderFailure(kind, `its file could not be downloaded: HTTP ${reply.status}`);
      }
      yield* reply.body;
    } catch (error) {
      throwAsFailure(error);
    } finally {
      reply.cancel();
    }
  }

  read<Shape extends z.ZodType>(reply: EgressReply, shape: Shape): z.output<Shape> {
    if (reply.status >= 300) throw failureOf(reply);
    const value = parseJson(reply.body);
    this.count(value);
    const parsed = shape.safeParse(value);
    if (parsed.success) return parsed.data;
    const field = parsed.error.issues[0]?.path.join('.');
    const fallback = field ? `its reply lacks ${field}` : 'its reply is not the expected JSON';
    throw new ProviderFailure('bad_reply', detailOf(value) || fallback);
  }

  count(reply: unknown): void {
    const { inputTokens, outputTokens } = usageIn(reply);
    this.usage.inputTokens += inputTokens;
    this.usage.outputTokens += outputTokens;
  }

  private get defaults(): EgressRequest {
    return { method: 'POST', signal: this.signal, timeoutMs: Infinity, bytesMax: REPLY_BYTES_MAX };
  }

  private credentialsFor(url: string): Record<string, string> {
    const { baseUrl, headers } = this.account;
    return URL.canParse(url) && new URL(url).origin === new URL(baseUrl).origin ? headers : {};
  }
}

export function failureOf({ status, headers, body }: EgressReply): ProviderFailure {
  const message = `HTTP ${status} ${detailOf(parseJson(body))}`;
  const waitMs = retryAfterMsOf(headers['retry-after']);
  return new ProviderFailure(kindOfStatus(status), message, waitMs);
}

export function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}

function throwAsFailure(error: unknown): never {
  throw networkFailure(error);
}

function overlay(base: JsonObject, over: JsonObject): JsonObject {
  const merged = Object.entries(over).map(([name, value]) => {
    const under = base[name];
    return [name, isJsonObject(under) && isJsonObject(value) ? overlay(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}
