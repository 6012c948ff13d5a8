import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { startIdentityProvider } from '../support/identity-provider.ts';
import { listen } from './listen.ts';

/** oidc-provider, and an MCP server that takes its tokens. `erase` needs the scope `write`. */
export async function startProtectedServer() {
  const resourceIndicators = {
    enabled: true,
    getResourceServerInfo: (_context, audience) => ({ audience, scope: 'read write' }),
  };
  const features = { revocation: { enabled: true }, resourceIndicators };
  const issuer = await startIdentityProvider({
    configuration: { features, rotateRefreshToken: true },
  });
  const { provider } = issuer;
  const resource = await listen((request, response) => guard(request, response));
  const url = `${resource.origin}/mcp`;
  const seen = { grants: [] as string[], tokens: [] as string[], registrations: 0 };
  const state = Object.assign(issuer.state, { refusedTokens: new Set<string>() });
  provider.on('registration_create.success', () => (seen.registrations += 1));
  provider.on('grant.success', ({ oidc, body }) => {
    seen.grants.push(oidc.params.grant_type);
    seen.tokens.push(body.access_token, body.refresh_token);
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
  async function guard(request, response) {
    if (request.url === '/about') {
      return response.end(
        JSON.stringify({ resource: url, authorization_servers: [issuer.issuer] }),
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
  }

  const stop = () => [issuer, resource].forEach((each) => each.stop());
  return { url, issuer: issuer.issuer, provider, seen, state, stop };
}
