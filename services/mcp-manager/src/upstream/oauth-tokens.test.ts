import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { OAuthTokens } from './oauth-tokens.ts';

let issued: number;
let accepted: string;
let readsBodyOnly: boolean;
let nowMs: number;
let origin: string;
let forms: Record<string, string>[];

const server = createServer((request, response) => {
  void text(request).then((body) => {
    const { authorization } = request.headers;
    if (request.url === '/mcp')
      return response.writeHead(authorization === accepted ? 200 : 401).end();
    const form = Object.fromEntries(new URLSearchParams(body));
    forms.push(form);
    const isKnown = readsBodyOnly
      ? form.client_secret === 'p w'
      : authorization === `Basic ${btoa('plane:p%20w')}`;
    if (!isKnown) return response.writeHead(401).end('{"error":"invalid_client"}');
    accepted = `Bearer token-${(issued += 1)}`;
    return response.end(JSON.stringify({ access_token: `token-${issued}`, expires_in: 100 }));
  });
});

beforeEach(async () => {
  [issued, accepted, readsBodyOnly, nowMs, forms] = [0, '', false, 0, []];
  await once(server.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
});
afterEach(() => server.close().closeAllConnections());

function burstWith(client_secret: string) {
  const resource = `${origin}/mcp`;
  const client = { token_url: `${origin}/token`, client_id: 'plane', client_secret, resource };
  const tokens = new OAuthTokens({ ...client, scope: 'read' }, fetch, fetch, () => nowMs);
  const send = async () => (await tokens.authorisedFetch(resource)).status;
  return async () => [...new Set(await Promise.all(Array.from({ length: 20 }, send)))];
}

it('fetches one token for many requests: at first, near expiry, and after a revocation', async () => {
  const burst = burstWith('p w');
  expect([await burst(), await burst(), issued]).toEqual([[200], [200], 1]);
  expect(forms).toEqual([
    { grant_type: 'client_credentials', scope: 'read', resource: `${origin}/mcp` },
  ]);
  nowMs = 91_000;
  expect([await burst(), issued]).toEqual([[200], 2]);
  accepted = 'none';
  expect([await burst(), issued]).toEqual([[200], 3]);
});

it('learns that an issuer wants the secret in the body', async () => {
  readsBodyOnly = true;
  const burst = burstWith('p w');
  await burst();
  nowMs = 91_000;
  expect([await burst(), forms.length]).toEqual([[200], 3]);
});

it("gives the issuer's reason", async () => {
  await expect(burstWith('wrong')()).rejects.toThrow('HTTP 401 (invalid_client)');
});
