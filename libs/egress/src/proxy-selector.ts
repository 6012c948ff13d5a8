import { Fault } from '#contracts';
import { bareHost, inRange, parseAddress, parseRange } from './address-classifier.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export const portOf = (url: URL): number =>
  Number(url.port) || (url.protocol === 'https:' ? 443 : 80);

const variable = (environment: Environment, name: string): string =>
  (environment[name.toLowerCase()] || environment[name] || '').trim();

/** The proxy that the environment names for this URL, if any. */
export function proxyFor(url: URL, environment: Environment): URL | undefined {
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const value = variable(environment, name);
  if (value === '') return undefined;
  const exceptions = variable(environment, 'NO_PROXY')
    .toLowerCase()
    .split(/[\s,]+/);
  if (exceptions.some((entry) => exempts(entry, url))) return undefined;
  const text = value.includes('://') ? value : `http://${value}`;
  if (!URL.canParse(text) || !/^https?:/i.test(text)) {
    throw new Fault('unavailable', `${name} must be the URL of an http or https proxy.`);
  }
  return new URL(text);
}

function exempts(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const [, pattern = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (pattern === '' || (port !== undefined && Number(port) !== portOf(url))) return false;
  const host = bareHost(url).replace(/\.$/, '');
  const range = parseRange(pattern);
  const address = parseAddress(host);
  if (range) return address !== undefined && inRange(address, range);
  const domain = pattern.replace(/^\*?\./, '');
  return host === domain || host.endsWith(`.${domain}`);
}

/** The header value for a URL's user and password, if it has them. */
export function basicCredentials({ username, password }: URL): string | undefined {
  if (username === '' && password === '') return undefined;
  const pair = `${username}:${password}`.replace(/%([\da-f]{2})/gi, (_escape, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return `Basic ${Buffer.from(pair, 'latin1').toString('base64')}`;
}
