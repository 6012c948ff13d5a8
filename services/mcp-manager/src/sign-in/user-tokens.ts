import type { FetchLike } from '@modelcontextprotocol/client';
import { Undelivered } from '../upstream/delivery-errors.ts';
import { withHeader } from '../upstream/endpoint.ts';
import { refusesCredentials } from '../upstream/refusals.ts';
import type { SignInLinks } from './sign-in-links.ts';
import type { SignIn, SignInStore } from './sign-in-store.ts';
import type { SignInTarget } from './sign-in.types.ts';

/** Those of a long call's start may still be echoed at its end. */
const REMEMBERED_COUNT_MAX = 8;

export interface SignIns {
  store: SignInStore;
  links: SignInLinks;
}

/** Puts one user's token on a connection's requests. Throws `auth_required` when none will do. */
export class UserTokens {
  /** What a server might echo, and the scrubber must therefore know. */
  secrets: string[] = [];

  constructor(
    private readonly target: SignInTarget,
    private readonly user: { userId: string; signInId: string },
    private readonly signIns: SignIns,
    private readonly fetch: FetchLike,
  ) {}

  /** A request that was turned away for its token is sent once more, with a new one. */
  readonly authorisedFetch: FetchLike = async (url, init) => {
    const { store } = this.signIns;
    let signIn = await this.required(await store.current(this.target, this.user.userId));
    for (let isRetry = false; ; isRetry = true) {
      const fetch = this.fetchWith(signIn);
      const response = await fetch(url, init);
      // A server that offers no stream of notices may refuse the request for one in any way.
      const isOptional = this.target.transport === 'streamable-http' && init?.method !== 'POST';
      if (response.status === 403 && !isOptional) await this.requireScope(response, signIn);
      if (response.status !== 401 || isOptional) return response;

      const isTurnedAway = await refusesCredentials({ fetch, url, init });
      if (isTurnedAway) {
        await response.body?.cancel();
        if (isRetry) throw await this.demand();
        signIn = await this.required(await store.renewed(this.target, signIn));
        continue;
      }
      // The tool may have run, so the call is not sent again. The next one gets a better token.
      const blamesToken = !isRetry && response.headers.has('www-authenticate');
      if (!blamesToken || (await store.renewed(this.target, signIn))) return response;
      await response.body?.cancel();
      throw await this.demand();
    }
  };

  /** A later sign-in may be to another account, which must not take over this one's session. */
  private async required(signIn?: SignIn): Promise<SignIn> {
    if (!signIn) throw await this.demand();
    if (signIn.row.id === this.user.signInId) return signIn;
    throw new Undelivered('the user has signed in anew');
  }

  private demand(scope?: string): Promise<Error> {
    return this.signIns.links.demand(this.target, this.user.userId, scope);
  }

  /** Asks for more only once: an issuer that withheld a scope would withhold it again. */
  private async requireScope(response: Response, { grant }: SignIn): Promise<void> {
    const { error, scope = '' } = (await import('./issuer.ts')).challengeOf(response);
    const asked = grant.authority.scope?.split(' ') ?? [];
    const missing = scope.split(' ').filter((name) => name !== '' && !asked.includes(name));
    if (error !== 'insufficient_scope' || missing.length === 0) return;
    await response.body?.cancel();
    throw await this.demand([...asked, ...missing].join(' '));
  }

  private fetchWith({ grant: { accessToken, refreshToken } }: SignIn): FetchLike {
    const known = new Set([accessToken, refreshToken ?? accessToken, ...this.secrets]);
    this.secrets = [...known].slice(0, REMEMBERED_COUNT_MAX);
    return withHeader(this.fetch, 'Authorization', `Bearer ${accessToken}`);
  }
}
