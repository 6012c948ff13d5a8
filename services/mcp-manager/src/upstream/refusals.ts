// An HTTP error says nothing of whether a tool has run: its own code may have chosen the status.
// So a refusal is put down to the session or the credentials only if a harmless request gets it too.
import type { FetchLike } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { SessionLost, Undelivered } from './delivery-errors.ts';

const PROBE_TIMEOUT_MS = 10_000;
const ABOUT_THE_SESSION = /session|not initiali[sz]ed/i;
/** Ids and times, which differ between two refusals for one cause. */
const PARTICULARS = /"id"\s*:\s*("[^"]*"|\w+)|[\w-]*\d[\w-]*/g;

const toolCall = z.object({
  method: z.literal('tools/call'),
  params: z.object({ _meta: z.unknown().optional() }),
});

export interface Exchange {
  fetch: FetchLike;
  url: string | URL;
  init?: RequestInit;
}

const callIn = (init?: RequestInit): z.output<typeof toolCall> | undefined =>
  typeof init?.body === 'string' ? toolCall.safeParse(JSON.parse(init.body)).data : undefined;

/** After a 401: whether the request was certainly turned away before anything acted on it. */
export async function refusesCredentials(exchange: Exchange): Promise<boolean> {
  if (!callIn(exchange.init)) return true;
  const answer = await probe(exchange);
  await answer?.body?.cancel();
  return answer?.status === 401;
}

/**
 * Throws if the session is gone. The specification says 404 for that, but the reference servers
 * say 400.
 */
export async function requireSession(refusal: Response, exchange: Exchange): Promise<void> {
  const { status } = refusal;
  const answer = await probe(exchange);
  if (answer?.status !== 400 && answer?.status !== 404) return answer?.body?.cancel();

  const [words, probeWords] = await Promise.all([wordsOf(refusal), wordsOf(answer)]);
  const isAlike = answer.status === status && words === probeWords;
  if (isAlike && (status === 404 || ABOUT_THE_SESSION.test(words))) {
    throw new Undelivered(`it no longer knows the session (HTTP ${status})`);
  }
  throw new SessionLost(`it answered HTTP ${status}, and takes no more requests in the session`);
}

const wordsOf = async (response: Response): Promise<string> =>
  (await response.text()).replace(PARTICULARS, '');

/** Asks for the list of tools in the same session, with the same credentials. */
function probe({ fetch, url, init }: Exchange): Promise<Response | undefined> {
  const method = 'tools/list';
  const headers = new Headers(init?.headers);
  if (headers.has('mcp-method')) headers.set('mcp-method', method);
  headers.delete('mcp-name');
  const id = `probe-${crypto.randomUUID()}`;
  const body = JSON.stringify({ jsonrpc: '2.0', id, method, params: callIn(init)?.params });
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  return fetch(url, { ...init, headers, body, signal }).catch(() => undefined);
}
