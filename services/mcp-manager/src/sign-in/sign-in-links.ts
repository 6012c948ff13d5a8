import { hash, randomUUID } from 'node:crypto';
import { LessThanOrEqual, MoreThan } from 'typeorm';
import type { Bus } from '#bus';
import type { Clock } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { Fault, McpAddress, signInAddresses } from '#contracts';
import type { Database, Sql } from '#event-store';
import { LinkRow } from './sign-in.entity.ts';
import type { Authority, SignInTarget } from './sign-in.types.ts';

const LIFE_MINUTES = 10;
const LIFE_MS = LIFE_MINUTES * 60_000;
const TENANT_LINK_COUNT_MAX = 10_000;
const USER_LINK_COUNT_MAX = 100;

interface Content {
  code: string;
  userId: string;
  binding: string;
  /** Beyond what the server usually asks for. */
  scope?: string;
  /** From when the user has confirmed. Only that browser may finish. */
  attempt?: { authority: Authority; codeVerifier: string; browser: string };
}

export interface Link extends Content {
  row: LinkRow;
}

const digestOf = (secret: string): string => hash('sha256', secret, 'base64url');
const placeOf = (id: string): string => `mcp.sign_in_links/${id}`;

const spent = (): Fault =>
  new Fault('not_found', 'This link has been used or has expired. Ask your agent for a new one.');

/** The links at which users sign in. Each is for one user and server, works once, and expires. */
export class SignInLinks {
  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly bus: Bus,
    private readonly clock: Clock,
  ) {}

  /** The refusal for a call whose user must sign in, or must grant `scope` too. */
  async demand(target: SignInTarget, userId: string, scope?: string): Promise<Fault> {
    const { url: publicUrl } = await this.bus.request(McpAddress.get, {});
    const url = `${signInAddresses(publicUrl).links}/${await this.codeFor(target, userId, scope)}`;
    const need = scope ? 'to grant more access' : 'to sign in';
    const message =
      `The MCP server "${target.server}" needs the user ${need}. Give them this link, which is for ` +
      `them alone and expires within ${LIFE_MINUTES} minutes, and call again when they are done: ${url}`;
    return new Fault('auth_required', message, undefined, url);
  }

  async unused(code: string): Promise<Link> {
    const where = { id: digestOf(code), is_used: false, expires_at: this.unexpired };
    return this.open(await this.database.repository(LinkRow).findOneBy(where));
  }

  /** Whether the user has lately gone to this server's issuer and not come back. */
  hasAbandoned({ row: { tenant, server, person } }: Link): Promise<boolean> {
    return this.database.repository(LinkRow).existsBy({ tenant, server, person, is_used: true });
  }

  async use({ row, ...content }: Link, state: string, attempt: Content['attempt']): Promise<void> {
    const cipher = await this.config.cipherOf(row.tenant);
    const sealed = cipher.seal(JSON.stringify({ ...content, attempt }), placeOf(row.id));
    const { affected } = await this.database
      .repository(LinkRow)
      .update(
        { id: row.id, is_used: false },
        { is_used: true, state: digestOf(state), sealed, expires_at: this.after(LIFE_MS) },
      );
    if (!affected) throw spent();
  }

  /** The link that the issuer has sent a user back for. It is given once. */
  async returnedTo(state: string): Promise<Link> {
    const [row] = await this.database.query<LinkRow>(
      'UPDATE mcp.sign_in_links SET state = NULL WHERE state = $1 AND expires_at > $2 RETURNING *',
      [digestOf(state), this.clock.now()],
    );
    return this.open(row);
  }

  /** Ends all of a user's links to the server. Throws if this one has gone, as in an erasure. */
  async close(sql: Sql, { row: { id, tenant, server, person } }: Link): Promise<void> {
    const links = sql.repository(LinkRow);
    if (!(await links.delete({ id })).affected) throw spent();
    await links.delete({ tenant, server, person });
  }

  async prune(): Promise<void> {
    await this.database
      .repository(LinkRow)
      .delete({ expires_at: LessThanOrEqual(this.clock.now()) });
  }

  private get unexpired(): ReturnType<typeof MoreThan<Date>> {
    return MoreThan(this.clock.now());
  }

  private after(ms: number): Date {
    return new Date(this.clock.now().getTime() + ms);
  }

  private async open(row?: LinkRow | null): Promise<Link> {
    if (!row) throw spent();
    const cipher = await this.config.cipherOf(row.tenant);
    return { ...(JSON.parse(cipher.open(row.sealed, placeOf(row.id))) as Content), row };
  }

  /** Calls that fail together share a link, so that the user is not handed twenty. */
  private async codeFor(
    { tenant, server, binding }: SignInTarget,
    userId: string,
    scope?: string,
  ): Promise<string> {
    const cipher = await this.config.cipherOf(tenant);
    const person = cipher.person(userId);
    return this.database.transaction(async (tx) => {
      await tx.lock(`mcp.sign_in_links/${tenant}/${person}`);
      const links = tx.repository(LinkRow);
      const own = await links.findBy({ tenant, person, expires_at: this.unexpired });
      for (const row of own) {
        if (row.server !== server || row.is_used || row.expires_at < this.after(LIFE_MS / 2))
          continue;
        const link = await this.open(row);
        if (link.binding === binding && link.scope === scope) return link.code;
      }
      const count = await links.countBy({ tenant, expires_at: this.unexpired });
      if (own.length >= USER_LINK_COUNT_MAX || count >= TENANT_LINK_COUNT_MAX) {
        throw new Fault('overloaded', 'Too many sign-ins are under way. Try again later.', 60_000);
      }
      // The scrubber takes other random text for a secret, and the model must see this.
      const code = randomUUID();
      const id = digestOf(code);
      const sealed = cipher.seal(JSON.stringify({ code, userId, binding, scope }), placeOf(id));
      await links.insert({
        id,
        tenant,
        server,
        person,
        sealed,
        is_used: false,
        expires_at: this.after(LIFE_MS),
      });
      return code;
    });
  }
}
