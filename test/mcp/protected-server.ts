import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import Provider from 'oidc-provider';

const LOGIN_PAGE = `<!doctype html><title>Issuer</title>
<form method="post"><label>Login <input name="login"></label><button>Sign in</button></form>`;

export async function listen(handler?: RequestListener) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { server, origin, stop: () => server.close().closeAllConnections() };
}

/** oidc-provider, and an MCP server that takes its tokens. `erase` needs the scope `write`. */
export async function startProtectedServer() {
  const [issuer, resource] = [await listen(), await listen()];
  const url = `${resource.origin}/mcp`;
  const seen = { grants: [] as string[], tokens: [] as string[], registrations: 0 };
  const state = { isIssuerDown: false, refusedTokens: new Set<string>() };
  const provider = new Provider(issuer.origin, {
    scopes: ['openid', 'offline_access'],
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_context, audience) => ({ audience, scope: 'read write' }),
      },
    },
    pkce: { required: () => true },
    rotateRefreshToken: true,
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: {
      AccessToken: 3_600,
      RefreshToken: 86_400,
      Grant: 86_400,
      Interaction: 600,
      Session: 600,
    },
  });
  provider.on('registration_create.success', () => (seen.registrations += 1));
  provider.on('grant.success', ({ oidc, body }) => {
    seen.grants.push(oidc.params.grant_type);
    seen.tokens.push(body.access_token, body.refresh_token);
  });

  const serveOAuth = provider.callback();
  issuer.server.on('request', async (request, response) => {
    if (state.isIssuerDown) return response.writeHead(503).end();
    if (!request.url!.startsWith('/interaction/')) return serveOAuth(request, response);
    if (request.method === 'GET')
      return response.setHeader('content-type', 'text/html').end(LOGIN_PAGE);
    const accountId = new URLSearchParams(await text(request)).get('login');
    if (!accountId)
      return provider.interactionFinished(request, response, { error: 'access_denied' });
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope('offline_access');
    grant.addResourceScope(params.resource, params.scope);
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  });

  const serveMcp = toNodeHandler(
    createMcpHandler(({ requestInfo }) => {
      const server = new McpServer({ name: 'protected', version: '1' });
      const token = requestInfo!.headers.get('authorization')!.slice('Bearer '.length);
      const answer = async () => {
        const { accountId } = await provider.AccessToken.find(token);
        return { content: [{ type: 'text' as const, text: `${accountId} with ${token}` }] };
      };
      for (const name of ['whoami', 'erase']) server.registerTool(name, {}, answer);
      return server;
    }),
  );
  resource.server.on('request', async (request, response) => {
    if (request.url === '/about') {
      return response.end(
        JSON.stringify({ resource: url, authorization_servers: [issuer.origin] }),
      );
    }
    const given = request.headers.authorization?.slice('Bearer '.length) ?? 'none';
    const token = state.refusedTokens.has(given)
      ? undefined
      : await provider.AccessToken.find(given);
    const refuse = (status: number, words: string) =>
      response
        .writeHead(status, {
          'www-authenticate': `Bearer ${words}, resource_metadata="${resource.origin}/about"`,
        })
        .end();
    if (token?.aud !== url) return refuse(401, 'scope="read"');
    if (request.headers['mcp-name'] === 'erase' && !token.scopes.has('write')) {
      return refuse(403, 'error="insufficient_scope", scope="write"');
    }
    return serveMcp(request, response);
  });

  const stop = () => [issuer, resource].forEach((each) => each.stop());
  return { url, issuer: issuer.origin, provider, seen, state, stop };
}

/** A browser without a screen: it keeps cookies and follows redirects. */
export class Visitor {
  private readonly cookies = new Map<string, string>();

  async open(
    url: string,
    form?: Record<string, string>,
    { follow = true, headers = {} } = {},
  ): Promise<{ url: string; status: number; text: string }> {
    const cookie = [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const post = form && { method: 'POST', body: new URLSearchParams(form) };
    const response = await fetch(url, {
      ...post,
      headers: { cookie, ...headers },
      redirect: 'manual',
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      this.cookies.set(name!, value!);
    }
    const page = { url, status: response.status, text: await response.text() };
    const location = response.headers.get('location');
    if (!location) return page;
    const next = new URL(location, url).href;
    return follow ? this.open(next) : { ...page, url: next };
  }

  async signIn(link: string, login: string) {
    return this.open((await this.open(link, {})).url, { login });
  }
}
