// All that is said to an authorization server. Import it on demand, since it loads the SDK.
import {
  assertSecureTokenEndpoint,
  checkResourceAllowed,
  computeScopeUnion,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  exchangeAuthorization,
  extractWWWAuthenticateParams,
  type FetchLike,
  OAuthError,
  type OAuthProtectedResourceMetadata,
  type OAuthTokens,
  refreshAuthorization,
  registerClient,
  resolveClientMetadata,
  resourceUrlFromServerUrl,
  selectClientAuthMethod,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client';
import { headOf, isFault, messageOf, signInAddresses, signInClient } from '#contracts';
import { egressFor } from '#egress';
import { renewalAfterMs } from '../upstream/oauth-tokens.ts';
import type { Authority, Grant, SignInTarget, Tokens } from './sign-in.types.ts';

export { extractWWWAuthenticateParams as challengeOf, startAuthorization };

const LIMITS = { timeoutMs: 10_000, bytesMax: 128 * 1024 };
const CAUSE_LENGTH_MAX = 300;
const OFFLINE = 'offline_access';
/** After these, only signing in again can help. */
const FINAL_REFUSALS = ['invalid_grant', 'invalid_client', 'unauthorized_client', 'invalid_scope'];

type Metadata = Authority['metadata'];

const fetchFor = ({ allowPrivate }: Pick<SignInTarget, 'allowPrivate'>): FetchLike =>
  egressFor(allowPrivate).fetchWith(LIMITS);

/** Never quotes the issuer's answer, which may hold a token. */
export function causeOf(error: unknown): string {
  if (error instanceof OAuthError) return `the issuer answered ${headOf(error.code, 64)}`;
  const isMalformed = ['ZodError', 'SyntaxError'].includes((error as Error).name);
  if (isMalformed) return "the issuer's answer is not in the form that OAuth prescribes";
  return headOf(messageOf(error), CAUSE_LENGTH_MAX).replace(/\.$/, '');
}

export const isFinalRefusal = (error: unknown): boolean =>
  error instanceof OAuthError && FINAL_REFUSALS.includes(error.code);

/** Finds the server's issuer, and what to ask of it. `extraScope` is what a refusal demanded. */
export async function discover(
  target: SignInTarget,
  extraScope?: string,
): Promise<Pick<Authority, 'metadata' | 'resource' | 'scope'>> {
  const { url, authorization_url, token_url } = target;
  const challenge = authorization_url ? {} : await provoke(target);
  const described = authorization_url
    ? undefined
    : await describeResource(target, challenge.resourceMetadataUrl);
  const metadata: Metadata =
    authorization_url && token_url
      ? {
          issuer: target.issuer ?? new URL(authorization_url).origin,
          authorization_endpoint: authorization_url,
          token_endpoint: token_url,
          response_types_supported: ['code'],
        }
      : await describeIssuer(target, described);
  for (const endpoint of [metadata.authorization_endpoint, metadata.token_endpoint]) {
    requireSecure(endpoint);
  }
  const usual = target.scope ?? challenge.scope ?? described?.scopes_supported?.join(' ');
  const wanted = computeScopeUnion(usual, extraScope);
  const offline = wanted && metadata.scopes_supported?.includes(OFFLINE) ? OFFLINE : undefined;
  // MCP demands a resource indicator. The issuer of a plain REST API may refuse one.
  const resource = target.transport === 'openapi' ? undefined : resourceUrlFromServerUrl(url).href;
  return {
    metadata,
    resource: described?.resource ?? resource,
    scope: computeScopeUnion(wanted, offline),
  };
}

/** The configured client, else our metadata document, else the one in `known` or a new one. */
export async function clientFor(
  target: SignInTarget,
  { metadata, scope }: Pick<Authority, 'metadata' | 'scope'>,
  publicUrl: string,
  known?: Authority['client'],
): Promise<Authority['client']> {
  const { client_id, client_secret, registration } = target;
  if (client_id) return { client_id, client_secret };
  const { clientDocument, callback } = signInAddresses(publicUrl);
  const takesDocument = metadata.client_id_metadata_document_supported === true;
  if (takesDocument && registration !== 'dynamic' && publicUrl.startsWith('https:')) {
    return { client_id: clientDocument };
  }
  if (known) return known;
  if (!metadata.registration_endpoint) {
    const advice = `Register ${callback} with it, and set oauth.client_id`;
    throw new Error(`${metadata.issuer} does not register clients by itself. ${advice}`);
  }
  const methods = metadata.token_endpoint_auth_methods_supported ?? [];
  const clientMetadata = resolveClientMetadata({
    redirectUrl: callback,
    clientMetadata: {
      ...signInClient(publicUrl),
      token_endpoint_auth_method: ['none', 'client_secret_basic', 'client_secret_post'].find(
        (method) => methods.includes(method),
      ),
    },
  });
  const request = { metadata, clientMetadata, fetchFn: fetchFor(target) };
  // Some issuers grant only the scopes that were registered, and some refuse a resource's here.
  return registerClient(metadata.issuer, { ...request, scope }).catch((error: unknown) => {
    if (!scope || isFault(error)) throw error;
    return registerClient(metadata.issuer, request);
  });
}

/** An answer from another issuer is believed in nothing, not even in its error. */
export function requireIssuer({ metadata }: Authority, iss?: string): void {
  validateAuthorizationResponseIssuer({
    iss,
    expectedIssuer: metadata.issuer,
    issParameterSupported: metadata.authorization_response_iss_parameter_supported === true,
  });
}

export async function redeem(
  target: SignInTarget,
  authority: Authority,
  proof: { authorizationCode: string; codeVerifier: string; iss?: string },
  nowMs: number,
): Promise<Tokens> {
  const request = { ...termsOf(target, authority), ...proof, redirectUri: authority.redirectUri };
  return tokensIn(await exchangeAuthorization(authority.metadata.issuer, request), nowMs);
}

export async function renew(
  target: SignInTarget,
  authority: Authority,
  refreshToken: string,
  nowMs: number,
): Promise<Tokens> {
  const request = { ...termsOf(target, authority), refreshToken };
  return tokensIn(await refreshAuthorization(authority.metadata.issuer, request), nowMs);
}

/** RFC 7009, which the SDK lacks. Gives whether the issuer has confirmed that the grant is over. */
export async function revoke(grant: Grant, allowPrivate: string[]): Promise<boolean> {
  const { metadata, client } = grant.authority;
  const { client_id, client_secret = '' } = client;
  const method = selectClientAuthMethod(
    client,
    metadata.token_endpoint_auth_methods_supported ?? [],
  );
  const basic = Buffer.from(`${client_id}:${client_secret}`).toString('base64');
  const revokeOne = async (token_type_hint: string, token: string): Promise<boolean> => {
    const url = requireSecure(metadata.revocation_endpoint ?? '');
    const response = await fetchFor({ allowPrivate })(url, {
      method: 'POST',
      redirect: 'manual',
      headers: method === 'client_secret_basic' ? { authorization: `Basic ${basic}` } : {},
      body: new URLSearchParams({
        token,
        token_type_hint,
        ...(method !== 'client_secret_basic' && { client_id }),
        ...(method === 'client_secret_post' && { client_secret }),
      }),
    });
    await response.body?.cancel();
    return response.ok;
  };
  const held = Object.entries({
    refresh_token: grant.refreshToken,
    access_token: grant.accessToken,
  });
  const answers = held.flatMap(([kind, token]) =>
    token ? revokeOne(kind, token).catch(() => false) : [],
  );
  // Many issuers cannot recall an access token, and it ends soon by itself.
  const [isLongestLivedOver = false] = await Promise.all(answers);
  return isLongestLivedOver;
}

/** The configured client's secret may have been changed since the user signed in. */
function termsOf(target: SignInTarget, { metadata, client, resource }: Authority) {
  const { client_id, client_secret } = target;
  const clientInformation = client_id ? { client_id, client_secret } : client;
  return { metadata, clientInformation, resource, fetchFn: fetchFor(target) };
}

function tokensIn({ access_token, refresh_token, expires_in }: OAuthTokens, nowMs: number): Tokens {
  if (!/^[!-~]+$/.test(access_token)) throw new Error('the access token does not fit a header');
  const lifeMs = (expires_in ?? 0) * 1_000;
  const life = { renewAtMs: nowMs + renewalAfterMs(lifeMs), endsAtMs: nowMs + lifeMs };
  return {
    accessToken: access_token,
    refreshToken: refresh_token,
    life: lifeMs > 0 ? life : undefined,
  };
}

function requireSecure(endpoint: string): URL {
  try {
    if (!/^https?:/i.test(endpoint)) throw new Error('It is no web address.');
    return assertSecureTokenEndpoint(endpoint);
  } catch {
    throw new Error(`the issuer's address ${endpoint} must use https`);
  }
}

/** A request with no token, whose refusal says where the server's metadata is. */
async function provoke(
  target: SignInTarget,
): Promise<ReturnType<typeof extractWWWAuthenticateParams>> {
  const headers = {
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'tools/list' });
  const request = target.transport === 'streamable-http' ? { method: 'POST', body } : {};
  const response = await fetchFor(target)(target.url, { headers, ...request });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

/** Servers from before June 2025 have no such metadata, and are their own issuers. */
async function describeResource(
  target: SignInTarget,
  resourceMetadataUrl?: URL,
): Promise<OAuthProtectedResourceMetadata | undefined> {
  const { url } = target;
  const described = await discoverOAuthProtectedResourceMetadata(
    url,
    { resourceMetadataUrl },
    fetchFor(target),
  ).catch((error: unknown) => {
    if (isFault(error)) throw error;
    return undefined;
  });
  const requestedResource = resourceUrlFromServerUrl(url);
  if (
    described &&
    !checkResourceAllowed({ requestedResource, configuredResource: described.resource })
  ) {
    throw new Error(
      `the server asks for tokens for ${described.resource}, which is not its address`,
    );
  }
  return described;
}

async function describeIssuer(
  target: SignInTarget,
  described?: OAuthProtectedResourceMetadata,
): Promise<Metadata> {
  const issuer =
    target.issuer ?? described?.authorization_servers?.[0] ?? new URL('/', target.url).href;
  const fetch = fetchFor(target);
  let revocation: unknown;
  const metadata = await discoverAuthorizationServerMetadata(issuer, {
    // The SDK drops this field from an OpenID provider's metadata.
    async fetchFn(url, init) {
      const response = await fetch(url, init);
      const fields = (await response
        .clone()
        .json()
        .catch(() => undefined)) as Metadata | undefined;
      revocation = fields?.revocation_endpoint;
      return response;
    },
  });
  if (!metadata) {
    const advice = 'Set oauth.issuer, or oauth.authorization_url and oauth.token_url';
    throw new Error(`${issuer} publishes no OAuth metadata. ${advice}`);
  }
  return {
    ...metadata,
    revocation_endpoint: typeof revocation === 'string' ? revocation : undefined,
  };
}
