import type { McpTool } from '#contracts';
import type { Scrubber } from '#scrubber';
import type { Secrets } from '../catalogue/tool-vetting.ts';
import type { Home } from '../upstream/endpoint.ts';
import type { LinkTiming } from '../upstream/link-timing.ts';
import type { OAuthTokens } from '../upstream/oauth-tokens.ts';
import { type LinkListener, type LinkOptions, UpstreamLink } from '../upstream/upstream-link.ts';
import { endpointOf, type ServerAccess } from './server-access.ts';

/** A link to a server under one identity: the tenant's, or a user's. */
export class ServerConnection {
  readonly link: UpstreamLink;
  /** Those that it lists and the tenant's connection does not. */
  ownTools: McpTool[] = [];
  private readonly tokens?: OAuthTokens;

  constructor(
    readonly access: ServerAccess,
    home: Home,
    listener: LinkListener,
    timing: LinkTiming,
    options?: LinkOptions,
  ) {
    const { endpoint, tokens } = endpointOf(access, home);
    this.tokens = tokens;
    this.link = new UpstreamLink(endpoint, listener, timing, options);
  }

  get secretValues(): string[] {
    return [...this.access.secrets, ...(this.tokens?.secrets ?? [])];
  }

  secretsWith(tenantScrubber: Scrubber): Secrets {
    const values = this.secretValues;
    return { values, scrubber: tenantScrubber.with(values) };
  }
}
