import {
  decode,
  Fault,
  isFault,
  isJsonObject,
  MESSAGE_BYTES_MAX,
  type Operation,
  type Sparse,
  stringifyJson,
} from './wire/index.ts';
import type { Traced } from './call.types.ts';
import { isTransient, Retries, type RetryPolicy } from './retry.ts';
import { throwIfRefused } from './transports/error-reply.ts';
import { Silence } from './transports/silence-fault.ts';
import type { Exchange, Transport } from './transports/transport.ts';

export interface RequestOptions extends Traced {
  /** Says that sending it twice does no harm, so that silence and passing faults are retried. */
  retry?: boolean;
  /** How long to wait for a reply, on top of the body's `wait_ms`. */
  timeoutMs?: number;
}

export interface Attempts extends RequestOptions {
  /** Hears of each attempt that may have been carried out unseen. */
  onSilence?: () => void;
}

export interface RequesterSettings {
  /** Asked for each attempt, since a token may have been replaced meanwhile. */
  authorization: () => Promise<string>;
  headers: Record<string, string>;
  retry: RetryPolicy;
  timeoutMs: number;
  waitMs: number;
}

/** One request and its reply, on either transport. */
export class Requester {
  constructor(
    private readonly transport: Transport,
    readonly settings: RequesterSettings,
  ) {}

  async request<Request, Reply>(
    operation: Operation<Request, Reply>,
    message: Sparse<Request>,
    options: Attempts = {},
  ): Promise<Reply> {
    const body = new TextEncoder().encode(stringifyJson(message));
    if (body.length > MESSAGE_BYTES_MAX) {
      throw new Fault(
        'too_large',
        `The request is ${body.length} bytes and the limit is ${MESSAGE_BYTES_MAX}. Send it in parts.`,
      );
    }
    const waitMs = isJsonObject(message) ? Number(message.wait_ms ?? 0) : 0;
    return this.attempt(options, async (exchange) => {
      const timeoutMs = exchange.timeoutMs + waitMs;
      const reply = await this.transport.send(operation.subject, { ...exchange, body, timeoutMs });
      throwIfRefused(reply);
      return decode(operation.reply, reply);
    });
  }

  /** Gives `send` the headers and limits of each attempt. */
  async attempt<Reply>(
    options: Attempts,
    send: (exchange: Exchange) => Promise<Reply>,
  ): Promise<Reply> {
    const { traceparent, signal, timeoutMs = this.settings.timeoutMs } = options;
    const headers = { ...this.settings.headers };
    if (traceparent) headers.traceparent = headerValue('traceparent', traceparent);
    const retries = new Retries(this.settings.retry, signal);
    let silence: Silence | undefined;
    for (;;) {
      headers.Authorization = await this.settings.authorization();
      signal?.throwIfAborted();
      try {
        return await send({ headers, signal, timeoutMs });
      } catch (error) {
        if (!isFault(error)) throw error;
        if (error instanceof Silence) {
          silence = error;
          options.onSilence?.();
        }
        const mayRetry = options.retry === true && isTransient(error.code);
        if (mayRetry && (await retries.next(error.retryAfterMs))) continue;
        // A later refusal to start says nothing about the attempt that went unanswered.
        throw silence && (mayRetry || error.code === 'cancelled') ? silence : error;
      }
    }
  }

  close(): Promise<void> {
    return this.transport.close();
  }
}

/** The bound leaves room for a JWT that lists many groups. */
export function headerValue(name: string, value: unknown): string {
  if (typeof value === 'string' && /^[!-~]{1,16384}$/.test(value)) return value;
  throw new Fault('bad_request', `${name} must be 1 to 16,384 visible ASCII characters.`);
}
