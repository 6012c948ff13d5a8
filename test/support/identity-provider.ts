import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, type JWTPayload, SignJWT } from 'jose';

const LOGIN_FORM = `<!doctype html><title>Company sign-in</title><link rel="icon" href="data:,">
  <form method="post"><input name="login" aria-label="Login"><button>Continue</button></form>`;
const HOUR_SECONDS = 3_600;
const REDIRECTS_MAX = 10;

interface ProviderOptions {
  /** Each login's claims. Any other login signs in too, with only a `sub`. */
  people?: Record<string, object>;
  /** Laid over oidc-provider's configuration here. `features` and `ttl` are merged. */
  configuration?: Record<string, any>;
}

export type IdentityProvider = Awaited<ReturnType<typeof startIdentityProvider>>;

async function makeSigningKey() {
  const { privateKey } = await generateKeyPair('RS256', { extractable: true });
  return { privateKey, jwk: { ...(await exportJWK(privateKey)), kid: randomUUID() } };
}

/**
 * A real OpenID provider on loopback. It registers clients that ask, and gives a JWT for any
 * `resource`. Its only page asks for a login, and grants whatever the client wants. An
 * empty login declines.
 */
export async function startIdentityProvider({ people = {}, configuration }: ProviderOptions = {}) {
  // Every test file loads this module, and few need a provider.
  const { default: Provider } = await import('oidc-provider');
  const state = { isDown: false, requests: [] as string[] };
  const server = createServer((request, response) => {
    state.requests.push(request.url!);
    if (state.isDown) return void response.writeHead(503).end();
    const isLogin = request.url!.startsWith('/interaction/');
    if (isLogin) void interact(request, response);
    else provider.callback()(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const clients: object[] = [...(configuration?.clients ?? [])];
  const cookies = { keys: [randomBytes(16).toString('hex')] };
  let key = await makeSigningKey();
  let provider = build();

  function build() {
    return new Provider(issuer, {
      cookies,
      jwks: { keys: [key.jwk] },
      claims: { email: ['email', 'email_verified'], profile: ['name'], groups: ['groups'] },
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ ...people[sub], sub }) }),
      extraTokenClaims: (_context, token) => people[token.accountId],
      pkce: { required: () => true },
      renderError: (context, error) => void (context.body = error),
      ...configuration,
      clients,
      ttl: {
        ...Object.fromEntries(
          ['AccessToken', 'Grant', 'IdToken', 'Interaction', 'RefreshToken', 'Session'].map(
            (kind) => [kind, HOUR_SECONDS],
          ),
        ),
        ...configuration?.ttl,
      },
      features: {
        devInteractions: { enabled: false },
        registration: { enabled: true },
        resourceIndicators: {
          enabled: true,
          useGrantedResource: () => true,
          getResourceServerInfo: (_context, audience) => ({
            audience,
            scope: 'tools',
            accessTokenFormat: 'jwt',
          }),
        },
        ...configuration?.features,
      },
    });
  }

  async function interact(request: IncomingMessage, response: ServerResponse) {
    if (request.method === 'GET') {
      return void response.writeHead(200, { 'content-type': 'text/html' }).end(LOGIN_FORM);
    }
    const accountId = new URLSearchParams(await text(request)).get('login')!;
    if (!accountId)
      return provider.interactionFinished(request, response, { error: 'access_denied' });
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    if (params.scope) grant.addOIDCScope(params.scope);
    if (params.resource) grant.addResourceScope(params.resource, params.scope ?? '');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }

  return {
    issuer,
    /** `addClient` and `rotateKey` replace it. */
    get provider() {
      return provider;
    },
    /** Set `isDown` to answer everything with 503. */
    state,

    /** As the issuer gives one to a workload: for `toolplane`, and good for an hour. */
    token(claims: JWTPayload, header = {}): Promise<string> {
      const iat = Math.floor(Date.now() / 1_000);
      return new SignJWT({ iss: issuer, aud: 'toolplane', iat, exp: iat + HOUR_SECONDS, ...claims })
        .setProtectedHeader({ alg: 'RS256', kid: key.jwk.kid, ...header })
        .sign(key.privateKey);
    },

    /** For a client whose address is known only once the provider runs. */
    addClient(client: object): void {
      clients.push(client);
      provider = build();
    },

    /** Withdraws the signing key for a new one. */
    async rotateKey(): Promise<void> {
      key = await makeSigningKey();
      provider = build();
    },

    /** Does as a browser would, and returns the address to which the person is sent back. */
    async signIn(authorizationUrl: string | URL, login: string): Promise<URL> {
      const jar = new Map<string, string>();
      let url = new URL(authorizationUrl);
      for (let hops = 0; url.origin === issuer && hops < REDIRECTS_MAX; hops += 1) {
        const isLogin = url.pathname.startsWith('/interaction/');
        const response = await fetch(url, {
          redirect: 'manual',
          headers: { cookie: [...jar.values()].join('; ') },
          ...(isLogin && { method: 'POST', body: new URLSearchParams({ login }) }),
        });
        for (const line of response.headers.getSetCookie()) {
          jar.set(line.split('=')[0]!, line.split(';')[0]!);
        }
        const [location, page] = [response.headers.get('location'), await response.text()];
        if (!location) throw new Error(`The provider answered ${response.status}: ${page}`);
        url = new URL(location, url);
      }
      return url;
    },

    stop: (): void => server.close().closeAllConnections(),
  };
}
