import { domainToASCII } from 'node:url';
import { refusal } from './git-options.ts';

const HOST = String.raw`(?<host>\[[\da-f:]+\]|[\p{L}\p{N}][\p{L}\p{N}._-]*)`;
const PORT = String.raw`(?::(?<port>\d{1,5}))?`;
const USER = String.raw`(?:(?<user>[^@/]*)@)?`;
// Stricter than any URL parser, so that git, curl and ssh cannot see another host than we do.
const URL_FORM = new RegExp(`^(?<scheme>https?|ssh)://${USER}${HOST}${PORT}(?:/|$)`, 'iu');
const SCP_FORM = new RegExp(`^${USER}${HOST}:(?!:|//)`, 'iu');
const SCOPE_FORM = new RegExp(`^${HOST}${PORT}$`, 'iu');
const DEFAULT_PORTS: Record<string, number> = { http: 80, https: 443, ssh: 22 };

export interface Address {
  scheme: string;
  /** In lower case and punycode, without a final dot. */
  host: string;
  port: number;
  /** Scheme, host and port as they were written, which is how git matches settings to a URL. */
  origin: string;
}

const normalHost = (host: string): string =>
  host.startsWith('[') ? host.toLowerCase() : domainToASCII(host).replace(/\.$/, '');

/** To git, it is a path unless a colon comes before the first slash. */
export const isLocal = (text: string): boolean =>
  text.startsWith('file://') || !/^[^/]*:/.test(text);

export function parseAddress(text: string): Address {
  const parts = (URL_FORM.exec(text) ?? SCP_FORM.exec(text))?.groups;
  const { scheme: written = 'ssh', user, host = '', port } = parts ?? {};
  const scheme = written.toLowerCase();
  if (normalHost(host) === '') {
    throw refusal('With a credential, git can reach only plain https, http and ssh addresses.');
  }
  if (user !== undefined && (scheme !== 'ssh' || user !== 'git')) {
    throw refusal('Leave the user and password out of the address. Over ssh, the user is git.');
  }
  return {
    scheme,
    host: normalHost(host),
    port: port ? Number(port) : (DEFAULT_PORTS[scheme] ?? 0),
    origin: `${scheme}://${host}${port ? `:${port}` : ''}`,
  };
}

/** A scope without a port means the scheme's usual one. */
export function isInScope({ scheme, host, port }: Address, scope: string): boolean {
  const parts = SCOPE_FORM.exec(scope)?.groups;
  if (!parts?.host) return false;
  return normalHost(parts.host) === host && Number(parts.port ?? DEFAULT_PORTS[scheme]) === port;
}

export const isLoopback = ({ host }: Address): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\])$/.test(host);
