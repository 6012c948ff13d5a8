import { z } from 'zod';
import { isBug, isJsonObject, type JsonObject, type Units } from '#contracts';
import type { EgressReply, EgressRequest, RequestBody } from '#egress';
import type { Account } from './provider-account.ts';
import { factsOf } from './provider-catalogue.ts';
import { detailOf, kindOfStatus, networkFailure } from './provider-failure.ts';
import { ProviderFailure, retryAfterMsOf } from './provider-failure.ts';
import { type Usage, usageIn } from './provider-usage.ts';

export const REPLY_BYTES_MAX = 100 * 1024 * 1024;
const DOWNLOAD_BYTES_MAX = 200 * 1024 * 1024;

/** OpenRouter puts the status in the body once it has begun to answer 200. */
const statusInBody = z.object({ error: z.object({ code: z.int().min(400).max(599) }) });
/** Gemini names its wait in the body, as in `37.5s`. */
const waitInBody = z.object({
  error: z.object({ details: z.array(z.object({ retryDelay: z.string().optional() })) }),
});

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
  /** What the provider bills besides tokens. An adapter sets it once that is certain. */
  billed: Units = {};
  /** A request has left and no reply has come, so nobody knows what the provider did. */
  isUnanswered = false;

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
    if (reply.status >= 300 || isJson) throw this.failureOf(reply);
    return reply.body;
  }

  /** Gives any status back. `path` is below the base URL, or a whole URL made from it. */
  async send(path: string | URL, request: ProviderRequest): Promise<EgressReply> {
    const { baseUrl, egress, headers } = this.account;
    const url = typeof path === 'string' ? baseUrl + path : path;
    const options = { ...this.defaults, ...request, headers: { ...headers, ...request.headers } };
    const onSent = (): void => void (this.isUnanswered = true);
    const reply = await egress
      .request(url, { ...options, redirect: 'manual', onSent })
      .catch(throwAsFailure);
    this.isUnanswered = false;
    return reply;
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
    if (reply.status >= 300) throw this.failureOf(reply);
    const value = parseJson(reply.body);
    this.count(value);
    const parsed = shape.safeParse(value);
    if (parsed.success) return parsed.data;
    if (statusInBody.safeParse(value).success) throw this.failureOf(reply);
    const field = parsed.error.issues[0]?.path.join('.');
    const fallback = field ? `its reply lacks ${field}` : 'its reply is not the expected JSON';
    throw new ProviderFailure('bad_reply', detailOf(value) || fallback);
  }

  failureOf({ status, headers, body }: EgressReply): ProviderFailure {
    const value = parseJson(body);
    const meant = status < 300 ? statusInBody.safeParse(value).data?.error.code : undefined;
    const marks = Object.entries(factsOf(this.account.provider).marks ?? {});
    const kind = marks.find(([mark]) => body.includes(mark))?.[1] ?? kindOfStatus(meant ?? status);
    const delay = waitInBody.safeParse(value).data?.error.details.find((each) => each.retryDelay);
    const wait = headers['retry-after'] ?? delay?.retryDelay?.replace(/s$/, '');
    return new ProviderFailure(kind, `HTTP ${status} ${detailOf(value)}`, retryAfterMsOf(wait));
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

export function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}

function throwAsFailure(error: unknown): never {
  throw isBug(error) ? error : networkFailure(error);
}

function overlay(base: JsonObject, over: JsonObject): JsonObject {
  const merged = Object.entries(over).map(([name, value]) => {
    const under = base[name];
    return [name, isJsonObject(under) && isJsonObject(value) ? overlay(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}
