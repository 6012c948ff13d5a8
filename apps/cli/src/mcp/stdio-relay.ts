import { Duplex, pipeline } from 'node:stream';
import {
  type FetchLike,
  INTERNAL_ERROR,
  type JSONRPCMessage,
  type JSONRPCRequest,
  PROTOCOL_VERSION_META_KEY,
  type RequestId,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import {
  isJsonObject,
  markIntegers,
  messageOf,
  rewriteBody,
  rewriteLines,
  unmarkIntegers,
  unmarkRequest,
} from '#contracts';

/** Tries for as long as the client stays, since a plane may be restarted under it. */
const RECONNECTION = {
  initialReconnectionDelay: 1_000,
  maxReconnectionDelay: 30_000,
  reconnectionDelayGrowFactor: 2,
  maxRetries: Infinity,
};

// The SDK would round large integers, so they cross it as marked text.
const exactFetch: FetchLike = async (url, init) =>
  rewriteBody(await fetch(url, unmarkRequest(init)), markIntegers);

function exactStdio(): StdioServerTransport {
  const input = Duplex.fromWeb(rewriteLines(markIntegers));
  const output = Duplex.fromWeb(rewriteLines(unmarkIntegers));
  // The transport hears of a broken pipe from its own two streams.
  pipeline(process.stdin, input, () => undefined);
  pipeline(output, process.stdout, () => process.stdin.destroy());
  return new StdioServerTransport(input, output);
}

/** Passes messages between a client on stdio and a plane's `/mcp`, so that both behave alike. */
export class StdioRelay {
  private readonly client = exactStdio();
  private readonly plane: StreamableHTTPClientTransport;
  private readonly open = new Map<RequestId, { request: JSONRPCRequest; stop: AbortController }>();

  constructor(url: URL, headers: Record<string, string>) {
    const options = {
      requestInit: { headers },
      reconnectionOptions: RECONNECTION,
      fetch: exactFetch,
    };
    this.plane = new StreamableHTTPClientTransport(url, options);
  }

  /** Resolves when the client closes its end. */
  async run(): Promise<void> {
    const closed = new Promise<void>((resolve) => (this.client.onclose = resolve));
    this.client.onmessage = (message) => void this.toPlane(message);
    this.plane.onmessage = (message) => this.toClient(message);
    await this.plane.start();
    await this.client.start();
    await closed;
    await this.plane.close();
  }

  private async toPlane(message: JSONRPCMessage): Promise<void> {
    if ('method' in message && 'id' in message) return this.forward(message);
    if ('method' in message && message.method === 'notifications/cancelled') {
      const cancelled = this.open.get(message.params?.requestId as RequestId);
      // Over HTTP, the 2026 revision cancels by closing the request's stream.
      if (cancelled?.request.params?._meta?.[PROTOCOL_VERSION_META_KEY]) {
        this.open.delete(cancelled.request.id);
        return cancelled.stop.abort();
      }
    }
    await this.plane.send(message).catch(() => undefined);
  }

  private async forward(request: JSONRPCRequest): Promise<void> {
    const { id } = request;
    const stop = new AbortController();
    this.open.set(id, { request, stop });
    const fail = (error: { code: number; message: string }): void => {
      if (this.open.has(id)) this.toClient({ jsonrpc: '2.0', id, error });
    };
    const onRequestStreamEnd = (): void =>
      fail({
        code: INTERNAL_ERROR,
        message: 'The connection to Toolplane ended before the reply.',
      });
    await this.plane
      .send(request, { requestSignal: stop.signal, onRequestStreamEnd })
      .catch((error: unknown) => fail(rpcErrorOf(error)));
  }

  private toClient(message: JSONRPCMessage): void {
    if (!('method' in message) && message.id !== undefined) {
      const isHandshake = this.open.get(message.id)?.request.method === 'initialize';
      const version = 'result' in message && message.result.protocolVersion;
      if (isHandshake && typeof version === 'string') this.plane.setProtocolVersion(version);
      this.open.delete(message.id);
    }
    this.client.send(message).catch(() => undefined);
  }
}

function rpcErrorOf(error: unknown): { code: number; message: string } {
  const sent = error instanceof SdkHttpError ? errorIn(String(error.data.text)) : undefined;
  const cause = messageOf((error as { cause?: unknown }).cause ?? error);
  return sent ?? { code: INTERNAL_ERROR, message: `Toolplane cannot be reached: ${cause}` };
}

function errorIn(body: string): { code: number; message: string } | undefined {
  try {
    const { error } = JSON.parse(body) as { error?: unknown };
    if (!isJsonObject(error) || typeof error.message !== 'string') return undefined;
    const code = typeof error.code === 'number' ? error.code : INTERNAL_ERROR;
    return { ...error, code, message: error.message };
  } catch {
    return undefined;
  }
}
