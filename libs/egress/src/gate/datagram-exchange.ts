import { createSocket } from 'node:dgram';
import { getServers } from 'node:dns';
import { on, once } from 'node:events';
import { isIPv6 } from 'node:net';

const EXCHANGE_MS = 5_000;
export const DNS_PORT = 53;

/** Sends one datagram, and gives what comes back from there in the next few seconds. */
export async function* exchange(
  message: Buffer,
  address: string,
  port: number,
  outer: AbortSignal,
): AsyncGenerator<Buffer> {
  const socket = createSocket(isIPv6(address) ? 'udp6' : 'udp4').unref();
  const over = new AbortController();
  const end = (): void => over.abort();
  const timer = setTimeout(end, EXCHANGE_MS).unref();
  outer.addEventListener('abort', end);
  try {
    socket.on('error', end).connect(port, address);
    await once(socket, 'connect', over);
    socket.send(message);
    for await (const [reply] of on(socket, 'message', over)) yield reply as Buffer;
  } catch {
    // Silence is how UDP fails.
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', end);
    socket.close();
  }
}

export async function askNameServer(
  query: Buffer,
  signal: AbortSignal,
): Promise<Buffer | undefined> {
  const [server = ''] = getServers();
  const [, address = server, port = DNS_PORT] =
    /^\[?([\d.]+|.*(?=\]))\]?:(\d+)$/.exec(server) ?? [];
  for await (const reply of exchange(query, address, Number(port), signal)) return reply;
  return undefined;
}
