import { Fault } from '#contracts';
import { type Hop, isStream } from './transport.ts';

const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);

/** Any other header may hold a key under a vendor's own name, so only these change origin. */
const HARMLESS_HEADERS = new Set(['accept', 'accept-encoding', 'accept-language', 'user-agent']);

export const isRedirect = (status: number): boolean => REDIRECT_STATUSES.has(status);

/** Messages never quote the URL, since its path or query may hold a token. */
export function parseUrl(text: string | URL, base?: URL): URL {
  if (!URL.canParse(String(text), base?.href)) {
    throw new Fault('denied', 'That is not a valid URL. It should start with https:// or http://.');
  }
  const url = new URL(text, base);
  if (url.protocol !== 'http:' && url.protocol !== 'https:') {
    throw new Fault('denied', `Only http and https URLs may be reached, not ${url.protocol} ones.`);
  }
  return url;
}

export function followRedirect(hop: Hop, status: number, location: string): Hop {
  // Node reads header bytes as Latin-1, while servers that leave them unescaped mean UTF-8.
  const escaped = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`);
  const url = parseUrl(escaped, hop.url);
  const sameOrigin = url.origin === hop.url.origin;
  const becomesGet = status === 303 ? hop.method !== 'HEAD' : status < 303 && hop.method === 'POST';
  const body = becomesGet ? undefined : hop.body;
  if (body !== undefined && !sameOrigin) {
    const reason = 'A request body is never sent on to another origin.';
    throw new Fault('denied', `${hop.url.host} redirected to ${url.host}. ${reason}`);
  }
  if (isStream(body)) {
    throw new Fault('unavailable', `${hop.url.host} redirected an upload that cannot be repeated.`);
  }
  const kept = Object.entries(hop.headers)
    .filter(([name]) => sameOrigin || HARMLESS_HEADERS.has(name))
    .filter(([name]) => !becomesGet || !name.startsWith('content-'));
  return { url, method: becomesGet ? 'GET' : hop.method, headers: Object.fromEntries(kept), body };
}
