import type { McpTool } from '#contracts';
import type { Scrubber } from '#scrubber';
import type { Secrets } from '../catalogue/tool-vetting.ts';
import type { LinkTiming } from '../upstream/link-timing.ts';
import { type LinkListener, type LinkOptions, UpstreamLink } from '../upstream/upstream-link.ts';
import type { ServerAccess } from './server-access.ts';
import { endpointOf, type EndpointParts, type TokenSource } from './server-endpoint.ts';

/** A link to a server under one identity: the tenant's, or a user's. */
export class ServerConnection {
  readonly link: UpstreamLink;
  /** Those that it lists and the tenant's connection does not. */
  ownTools: McpTool[] = [];
  private readonly tokens: TokenSource[];

  constructor(
    readonly access: ServerAccess,
    parts: EndpointParts,
    listener: LinkListener,
    timing: LinkTiming,
    options?: LinkOptions,
  ) {
    const { endpoint, tokens } = endpointOf(access, parts);
    this.tokens = tokens;
    this.link = new UpstreamLink(endpoint, listener, timing, options);
  }

  get secretValues(): string[] {
    return [...this.access.secrets, ...this.tokens.flatMap(({ secrets }) => secrets)];
  }

  secretsWith(tenantScrubber: Scrubber): Secrets {
    const values = this.secretValues;
    return { values, scrubber: tenantScrubber.with(values) };
  }
}
