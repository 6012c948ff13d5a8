import { Fault, messageOf, parseJson } from '../wire/index.ts';
import { Silence } from './silence-fault.ts';
import type { Message, Transport } from './transport.ts';

/** The part of a connection that is used. Those of `nats` 2 and `@nats-io/*` 3 both fit. */
export interface NatsLike {
  request(
    subject: string,
    payload: Uint8Array,
    options: { timeout: number },
  ): Promise<{ data: Uint8Array }>;
  isClosed(): boolean;
  close(): Promise<void>;
}

/** The options of `connect` in `@nats-io/transport-node`, whose types HTTP users do not have. */
export interface NatsOptions {
  servers?: string | string[];
  token?: string;
  user?: string;
  pass?: string;
  // oxlint-disable-next-line typescript/no-explicit-any -- only `any` admits an interface's values
  [option: string]: any;
}

interface NatsLibrary {
  connect(options: NatsOptions): Promise<NatsLike>;
  headers(): { set(name: string, value: string): void };
}

const LIBRARY = '@nats-io/transport-node';

/** A bundler would follow a literal name, and fail for those who use only HTTP. */
const loadLibrary = (): Promise<NatsLibrary> =>
  import(/* webpackIgnore: true */ /* @vite-ignore */ LIBRARY).catch((error: unknown) => {
    throw new Fault('bad_request', `For NATS, install ${LIBRARY}: ${messageOf(error)}`);
  });

const isConnection = (nats: NatsLike | NatsOptions): nats is NatsLike => 'request' in nats;

export class NatsTransport implements Transport {
  private constructor(
    private readonly library: NatsLibrary,
    private readonly connection: NatsLike,
    private readonly ownsConnection: boolean,
  ) {}

  static async open(nats: NatsLike | NatsOptions): Promise<NatsTransport> {
    const library = await loadLibrary();
    if (isConnection(nats)) return new NatsTransport(library, nats, false);
    try {
      const defaults = { name: 'toolplane-client', maxReconnectAttempts: -1, noAsyncTraces: true };
      // A key's login is refused for as long as no gateway runs.
      const options = { ...defaults, ignoreAuthErrorAbort: Boolean(nats.token), ...nats };
      return new NatsTransport(library, await library.connect(options), true);
    } catch (error) {
      const code = /authoriz|authentic/i.test(messageOf(error)) ? 'unauthenticated' : 'unavailable';
      throw new Fault(code, `Could not connect to NATS: ${messageOf(error)}.`);
    }
  }

  async send(subject: string, message: Message): Promise<unknown> {
    if (this.connection.isClosed()) throw new Fault('cancelled', 'The NATS connection is closed.');
    const options = { timeout: message.timeoutMs, headers: this.library.headers() };
    for (const [name, value] of Object.entries(message.headers)) options.headers.set(name, value);

    const replying = this.connection.request(subject, message.body, options);
    const reply = await untilAborted(replying, message.signal).catch((error: unknown) => {
      message.signal?.throwIfAborted();
      throw faultOf(messageOf(error), subject);
    });
    return parseJson(reply.data);
  }

  async close(): Promise<void> {
    if (this.ownsConnection) await this.connection.close();
  }
}

/** Goes by the text, which is all that the errors of the two client lines have in common. */
function faultOf(cause: string, subject: string): Fault {
  if (/no responders|^503$/i.test(cause)) {
    return new Fault('unavailable', `Nothing answers on ${subject}. Is Toolplane running?`);
  }
  if (/permissions.violation/i.test(cause)) {
    return new Fault('unauthenticated', `This NATS user may not use ${subject}.`);
  }
  if (/max_payload/i.test(cause)) {
    return new Fault('too_large', "The request is larger than the NATS server's max_payload.");
  }
  return new Silence(cause);
}

function untilAborted<Value>(work: Promise<Value>, signal?: AbortSignal): Promise<Value> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
