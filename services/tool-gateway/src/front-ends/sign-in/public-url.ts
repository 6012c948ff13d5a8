import type { IncomingMessage } from 'node:http';
import { isIPv6 } from 'node:net';
import { Fault } from '#contracts';
import { isLoopback } from '#egress';
import type { ServiceSettings } from '#service';

/** Where the sender reaches the gateway. Unless that is configured, it is the sender's own word. */
export function publicUrlOf({ headers }: IncomingMessage, settings: ServiceSettings): string {
  if (settings.publicUrl) return settings.publicUrl;
  const url = `${headers['x-forwarded-proto'] === 'https' ? 'https' : 'http'}://${headers.host}`;
  if (!URL.canParse(url)) throw new Fault('bad_request', 'The Host header names no host.');
  return new URL(url).origin;
}

/** The audiences that mean this `/mcp`. No header has a say, or a token for another server would do. */
export function mcpResourcesOf({ socket }: IncomingMessage, settings: ServiceSettings): string[] {
  if (settings.publicUrl) return [`${settings.publicUrl}/mcp`];
  const address = socket.localAddress?.replace(/^::ffff:/, '') ?? '0.0.0.0';
  const own = new URL(`http://${isIPv6(address) ? `[${address.split('%')[0]}]` : address}`);
  const hosts = isLoopback(own) ? [own.hostname, 'localhost'] : [];
  return hosts.map((host) => `http://${host}:${socket.localPort}/mcp`);
}
