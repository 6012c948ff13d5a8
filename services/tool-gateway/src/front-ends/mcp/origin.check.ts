import type { IncomingMessage } from 'node:http';

export const ALLOWED_HOSTS_VARIABLE = 'TOOLPLANE_MCP_ALLOWED_HOSTS';

const LOOPBACK = /^(localhost|\[?::1\]?|(::ffff:)?127(\.\d{1,3}){3})$/;

/**
 * Why a request must be turned away, if it must. A page that rebinds its name to loopback is known
 * by its Host, and any other page by its Origin. Away from loopback the operator picks the names,
 * so Host is checked there only once they are listed.
 */
export function foreignness(
  { headers: { host, origin }, socket }: IncomingMessage,
  allowedHosts: readonly string[],
): string | undefined {
  const isLocal = LOOPBACK.test(socket.localAddress ?? '');
  const isAllowed = (url: string): boolean => {
    const name = hostnameOf(url);
    return allowedHosts.includes(name) || (isLocal && LOOPBACK.test(name));
  };
  const advice = `Add its name to ${ALLOWED_HOSTS_VARIABLE} if it is yours.`;
  if ((isLocal || allowedHosts.length > 0) && !isAllowed(`http://${host}`)) {
    return `The Host of this request is not allowed. ${advice}`;
  }
  if (origin !== undefined && !isAllowed(origin)) {
    return `The Origin of this request is not allowed. ${advice}`;
  }
  return undefined;
}

/** Nearly every request has the Host of the one before. */
let latest = { url: '', hostname: '' };

function hostnameOf(url: string): string {
  if (url !== latest.url)
    latest = { url, hostname: URL.canParse(url) ? new URL(url).hostname : '' };
  return latest.hostname;
}

export const parseAllowedHosts = (list = ''): string[] =>
  list
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((entry) => entry.replace(/^\w+:\/\//, '').replace(/(:\d+)?\/?$/, ''));
