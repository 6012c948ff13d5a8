import type { FetchLike } from '@modelcontextprotocol/client';
import { egressFor } from '#egress';
import { type CallerSigner, CallerTokens } from '../caller/caller-tokens.ts';
import type { ConfinedProgram } from '../confinement/confined-program.ts';
import { ApiTransport } from '../openapi/api-transport.ts';
import type { RestApi } from '../openapi/rest-api.ts';
import { type SignIns, UserTokens } from '../sign-in/user-tokens.ts';
import type { Endpoint, Home } from '../upstream/endpoint.ts';
import { OAuthTokens } from '../upstream/oauth-tokens.ts';
import type { ServerAccess } from './server-access.ts';

/** Adds a token to each request. */
export interface TokenSource {
  authorisedFetch: FetchLike;
  secrets: string[];
}

export interface EndpointParts {
  home: Home;
  signIns: SignIns;
  signer: CallerSigner;
  api?: RestApi;
  confined?: ConfinedProgram;
  isTenants: boolean;
}

export function endpointOf(
  access: ServerAccess,
  { home, signIns, signer, api, confined, isTenants }: EndpointParts,
): { endpoint: Endpoint; tokens: TokenSource[] } {
  const { transport, command, args, env, url, headers, oauth, signIn, user, caller } = access;
  if (transport === 'stdio')
    return { endpoint: { transport, command, args, env, home, confined }, tokens: [] };

  // Event streams last for hours. Each call has its timeout, and each message its size limit.
  const egress = egressFor(access.allowPrivate);
  const bare = egress.fetchWith({ timeoutMs: Infinity, bytesMax: Infinity });
  const tokens: TokenSource[] = [];
  const soFar = (): FetchLike => tokens.at(-1)?.authorisedFetch ?? bare;
  if (caller) tokens.push(new CallerTokens(caller, signer, soFar()));
  if (oauth) tokens.push(new OAuthTokens(oauth, soFar(), egress.fetch));
  if (signIn && user) tokens.push(new UserTokens(signIn, user, signIns, soFar()));
  const fetch = soFar();
  if (transport !== 'openapi') return { endpoint: { transport, url, headers, fetch }, tokens };

  if (!api) throw new Error('A REST API needs its document.');
  // The API's credentials are not for whoever else hosts its document.
  const fetchDocument: FetchLike = (from, init) =>
    new URL(from).origin === new URL(url).origin
      ? fetch(from, {
          ...init,
          headers: { ...Object.fromEntries(new Headers(init?.headers)), ...headers },
        })
      : bare(from, init);
  const connection = { api, url, headers, fetch, ...(isTenants && { fetchDocument }) };
  return { endpoint: { transport, open: () => new ApiTransport(connection) }, tokens };
}
