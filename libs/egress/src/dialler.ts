import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import tls from 'node:tls';
import { Fault } from '#contracts';
import { bareHost } from './address-classifier.ts';
import { basicCredentials, portOf } from './proxy-selector.ts';
import type { Route } from './route-planner.ts';

/** Opens a connection to the URL's server along a checked route, with TLS if the URL asks. */
export async function dial(
  url: URL,
  route: Route,
  signal: AbortSignal,
  ca?: string,
): Promise<net.Socket> {
  const socket =
    route.via === 'direct'
      ? await connect(url, signal, pinnedLookup(route.addresses))
      : await tunnel(route.proxy, authority(route.target, portOf(url)), signal);
  return secureIfAsked(url, socket, signal, ca);
}

export async function dialProxy(proxy: URL, signal: AbortSignal): Promise<net.Socket> {
  return secureIfAsked(proxy, await connect(proxy, signal), signal);
}

export function proxyHeaders(proxy: URL): Record<string, string> {
  const credentials = basicCredentials(proxy);
  return credentials === undefined ? {} : { 'proxy-authorization': credentials };
}

const authority = (host: string, port: number): string =>
  net.isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;

function pinnedLookup(addresses: string[]): net.LookupFunction {
  const answers = addresses.map((address) => ({ address, family: net.isIP(address) }));
  return (_name, _options, answer) => process.nextTick(answer, null, answers);
}

function connect(url: URL, signal: AbortSignal, lookup?: net.LookupFunction): Promise<net.Socket> {
  signal.throwIfAborted();
  const target = { host: bareHost(url), port: portOf(url), lookup };
  return ready(
    net.connect({ ...target, autoSelectFamily: true, noDelay: true }),
    'connect',
    signal,
  );
}

async function secureIfAsked(url: URL, socket: net.Socket, signal: AbortSignal, ca?: string) {
  if (url.protocol !== 'https:') return socket;
  const host = bareHost(url);
  const servername = net.isIP(host) ? undefined : host;
  return ready(tls.connect({ socket, host, servername, ca }), 'secureConnect', signal);
}

async function ready(socket: net.Socket, event: string, signal: AbortSignal): Promise<net.Socket> {
  // Between here and its first request nobody else listens, and an unheard error ends the process.
  socket.on('error', () => socket.destroy());
  try {
    await once(socket, event, { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function tunnel(proxy: URL, target: string, signal: AbortSignal): Promise<net.Socket> {
  const socket = await dialProxy(proxy, signal);
  const request = http.request({
    method: 'CONNECT',
    path: target,
    headers: { host: target, ...proxyHeaders(proxy) },
    createConnection: () => socket,
  });
  request.on('error', () => socket.destroy());
  try {
    const [reply] = await once(request.end(), 'connect', { signal });
    const { statusCode }: http.IncomingMessage = reply;
    if (statusCode === 200) return socket;
    throw new Fault('unavailable', `The proxy refused the connection with HTTP ${statusCode}.`);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
