import { on } from 'node:events';
import type { WebSocket } from 'ws';
import { isBug } from '#contracts';
import { networkFailure, ProviderFailure } from './provider-failure.ts';
import { type ProviderHttp, REPLY_BYTES_MAX } from './provider-http.ts';

export interface Frame {
  data: Buffer;
  isBinary: boolean;
}

/** Opens a WebSocket below the base URL, sends the messages, and yields frames until left. */
export async function* converse(
  { account, signal }: ProviderHttp,
  path: string,
  messages: string[],
  headers: Record<string, string> = {},
): AsyncGenerator<Frame> {
  const { WebSocket } = await import('ws');
  const url = account.baseUrl.replace(/^ws/, 'http') + path;
  let socket: WebSocket | undefined;
  try {
    const connection = await account.egress.connect(url, { signal });
    socket = new WebSocket(url, {
      headers: { ...account.headers, ...headers },
      createConnection: () => connection,
      maxPayload: REPLY_BYTES_MAX,
    });
    socket.on('error', () => connection.destroy());
    socket.on('open', () => messages.forEach((message) => socket?.send(message)));
    socket.on('close', () => socket?.emit('error', new Error('it hung up before it was done')));
    let bytes = 0;
    for await (const [data, isBinary] of on(socket, 'message', { signal })) {
      bytes += data.length;
      if (bytes > REPLY_BYTES_MAX) throw new ProviderFailure('bad_reply', 'its reply is too large');
      yield { data, isBinary };
    }
  } catch (error) {
    if (isBug(error)) throw error;
    throw networkFailure(signal.aborted ? signal.reason : error);
  } finally {
    socket?.terminate();
  }
}
