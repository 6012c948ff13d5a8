import { randomUUID } from 'node:crypto';
import type { Clock } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import {
  Fault,
  headOf,
  type McpSignInBeginning,
  type McpSignInParties,
  type McpSignInReturn,
  signInAddresses,
  type WebAddress,
} from '#contracts';
import type { Database } from '#event-store';
import { log } from '#telemetry';
import type { ServerPool } from '../servers/server-pool.ts';
import type { Link, SignInLinks } from './sign-in-links.ts';
import type { SignInStore } from './sign-in-store.ts';
import type { Authority, SignInTarget } from './sign-in.types.ts';

const ERROR_LENGTH_MAX = 64;

/** The steps of one sign-in, from its link to its tokens. The gateway draws the pages. */
export class SignInFlow {
  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly pool: ServerPool,
    private readonly links: SignInLinks,
    private readonly store: SignInStore,
    private readonly clock: Clock,
  ) {}

  /** Changes nothing, since chat programs fetch the links that they show. */
  async describe(code: string): Promise<McpSignInParties> {
    const link = await this.links.unused(code);
    return partiesOf(await this.targetOf(link), link);
  }

  /** Uses the link up, and gives where to send the browser. */
  async begin({ code, browser, public_url }: McpSignInBeginning): Promise<WebAddress> {
    const link = await this.links.unused(code);
    const target = await this.targetOf(link);
    const state = randomUUID();
    const { authority, authorizationUrl, codeVerifier } = await explained(
      target,
      async (issuer) => {
        const settled = await this.authorityFor(target, link, public_url);
        const {
          metadata,
          client: clientInformation,
          redirectUri: redirectUrl,
          scope,
          resource,
        } = settled;
        const request = { metadata, clientInformation, redirectUrl, scope, resource, state };
        return {
          authority: settled,
          ...(await issuer.startAuthorization(metadata.issuer, request)),
        };
      },
    );
    await this.links.use(link, state, { authority, codeVerifier, browser });
    return { url: authorizationUrl.href };
  }

  async finish({ state, code, iss, error, browser }: McpSignInReturn): Promise<McpSignInParties> {
    const link = await this.links.returnedTo(state);
    // Otherwise someone could confirm their own link, and have another person sign in for it.
    if (link.attempt?.browser !== browser) {
      throw new Fault(
        'denied',
        'This sign-in was begun in another browser. Ask your agent for a new link.',
      );
    }
    const { authority, codeVerifier } = link.attempt;
    const target = await this.targetOf(link);
    const tokens = await explained(target, (issuer) => {
      issuer.requireIssuer(authority, iss);
      if (error || !code)
        throw new Error(`the issuer answered ${headOf(error, ERROR_LENGTH_MAX) || 'with no code'}`);
      const proof = { authorizationCode: code, codeVerifier, iss };
      return issuer.redeem(target, authority, proof, this.clock.now().getTime());
    });
    await this.database.transaction(async (tx) => {
      await this.links.close(tx, link);
      await this.store.save(tx, target, {
        userId: link.userId,
        authority,
        allowPrivate: target.allowPrivate,
        ...tokens,
      });
    });
    log.info({ tenant: target.tenant, server: target.server }, 'A user signed in to an MCP server');
    return partiesOf(target, link);
  }

  private async targetOf({ row, binding }: Link): Promise<SignInTarget> {
    const server = await this.pool.serverOf(await this.config.snapshot(row.tenant), row.server);
    const { signIn } = server.shared.access;
    if (signIn?.binding === binding) return signIn;
    throw new Fault(
      'not_found',
      'The server has changed since this link was made. Ask your agent for a new one.',
    );
  }

  private async authorityFor(
    target: SignInTarget,
    link: Link,
    publicUrl: string,
  ): Promise<Authority> {
    const { discover, clientFor } = await import('./issuer.ts');
    const terms = await discover(target, link.scope);
    const { issuer } = terms.metadata;
    const usual = target.client_id && (await this.store.issuerOfClient(target));
    if (usual && usual !== issuer) {
      const advice = 'If its client is valid there too, an administrator can set oauth.issuer';
      throw new Error(`its issuer was ${usual} and is now ${issuer}. ${advice}`);
    }
    const redirectUri = signInAddresses(publicUrl).callback;
    // An issuer that has forgotten a registration tells only the user, who then tries again.
    const latest = (await this.links.hasAbandoned(link))
      ? undefined
      : await this.store.latestAuthority(target);
    const isAlike =
      latest?.metadata.issuer === issuer &&
      latest.redirectUri === redirectUri &&
      latest.scope === terms.scope;
    const known = isAlike && 'redirect_uris' in latest.client ? latest.client : undefined;
    return { ...terms, redirectUri, client: await clientFor(target, terms, publicUrl, known) };
  }
}

const partiesOf = ({ tenant, server, url }: SignInTarget, { userId }: Link): McpSignInParties => ({
  tenant,
  server,
  host: new URL(url).host,
  user_id: userId,
});

async function explained<Value>(
  { server }: SignInTarget,
  step: (issuer: typeof import('./issuer.ts')) => Promise<Value>,
): Promise<Value> {
  const issuer = await import('./issuer.ts');
  try {
    return await step(issuer);
  } catch (error) {
    throw new Fault('unavailable', `Signing in to "${server}" failed: ${issuer.causeOf(error)}.`);
  }
}
