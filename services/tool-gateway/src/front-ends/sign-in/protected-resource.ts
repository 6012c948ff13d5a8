import type { FastifyInstance } from 'fastify';
import type { IssuerConfig } from '#config';
import type { ConfigCache } from '#config-cache';
import { Fault } from '#contracts';
import type { ServiceSettings } from '#service';
import { publicUrlOf } from './public-url.ts';

const METADATA = '/.well-known/oauth-protected-resource';

/** Clients take the first, so those that know people lead. A cluster's issuer signs nobody in. */
function forPeople(issuers: IssuerConfig[]): IssuerConfig[] {
  const rank = ({ bindings, client_id }: IssuerConfig): number =>
    2 * Number(bindings.some(({ user_claim }) => user_claim)) + Number(client_id !== undefined);
  return issuers.filter(({ token_file }) => !token_file).sort((a, b) => rank(b) - rank(a));
}

/** The `WWW-Authenticate` by which an MCP client learns where to sign its user in. */
export function challengeOf(issuers: IssuerConfig[], publicUrl: string, hadToken: boolean): string {
  const [first] = forPeople(issuers);
  if (!first) return 'Bearer';
  const scope = first.scopes?.join(' ');
  return [
    `Bearer resource_metadata="${publicUrl}${METADATA}/mcp"`,
    ...(scope ? [`scope="${scope}"`] : []),
    ...(hadToken ? ['error="invalid_token"'] : []),
  ].join(', ');
}

/** RFC 9728's description of `/mcp`, at both places where clients look for it. */
export function describeProtectedResource(
  http: FastifyInstance,
  config: ConfigCache,
  settings: ServiceSettings,
): void {
  for (const path of [METADATA, `${METADATA}/mcp`]) {
    http.get(path, async (request, reply) => {
      const issuers = forPeople((await config.platform()).identity.issuers);
      if (issuers.length === 0) throw new Fault('not_found', 'No issuer is configured. Use a key.');
      return reply.header('access-control-allow-origin', '*').send({
        resource: `${publicUrlOf(request.raw, settings)}/mcp`,
        resource_name: 'Toolplane',
        authorization_servers: issuers.map(({ issuer }) => issuer),
        bearer_methods_supported: ['header'],
        scopes_supported: issuers[0]?.scopes,
      });
    });
  }
}
