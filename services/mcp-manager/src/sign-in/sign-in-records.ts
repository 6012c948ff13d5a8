import { Any } from 'typeorm';
import { Repeater } from '#concurrency';
import { allowPrivateFor } from '#config';
import type { ConfigCache } from '#config-cache';
import {
  Fault,
  type McpSignIn,
  type McpSignInListRequest,
  type McpSignInPage,
  type McpSignInReference,
  type McpSignOut,
} from '#contracts';
import type { Database } from '#event-store';
import { log } from '#telemetry';
import { bindingOf } from '../servers/server-access.ts';
import type { SignInLinks } from './sign-in-links.ts';
import type { SignIn, SignInStore } from './sign-in-store.ts';
import { ClientIssuerRow, LinkRow, SignInRow } from './sign-in.entity.ts';

const SWEEP_INTERVAL_MS = 60_000;
const SWEEP_BATCH_SIZE = 20;
const PAGE_SIZE = { usual: 100, max: 500 };

/** Sign-ins are listed, revoked, erased with their user, and ended with their server. */
export class SignInRecords extends Repeater {
  private readonly changed = new Set<string>();
  private stopListening?: () => void;

  constructor(
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly store: SignInStore,
    private readonly links: SignInLinks,
  ) {
    super('Sweeping MCP sign-ins', SWEEP_INTERVAL_MS, () => this.sweep());
  }

  override start(): void {
    this.stopListening = this.config.onChange((tenants) => {
      for (const tenant of tenants) this.changed.add(tenant);
      this.wake();
    });
    super.start();
  }

  override stop(): Promise<void> {
    this.stopListening?.();
    return super.stop();
  }

  async list({
    tenant,
    server,
    user_id,
    page_size,
    page_token,
  }: McpSignInListRequest): Promise<McpSignInPage> {
    const person = (await this.config.cipherOf(tenant)).person(user_id);
    const size = Math.min(page_size || PAGE_SIZE.usual, PAGE_SIZE.max);
    const [afterServer = '', afterPerson = ''] = page_token.split('.');
    const rows = await this.database.query<SignInRow>(
      `SELECT * FROM mcp.sign_ins
       WHERE tenant = $1 AND $2 IN ('', server) AND $3 IN ('', person) AND (server, person) > ($4, $5)
       ORDER BY server, person LIMIT $6`,
      [tenant, server, person, afterServer, afterPerson, size + 1],
    );
    const last = rows.length > size ? rows[size - 1] : undefined;
    const signIns = await Promise.all(rows.slice(0, size).map((row) => this.store.open(row)));
    return {
      items: signIns.map(viewOf),
      next_page_token: last ? `${last.server}.${last.person}` : '',
    };
  }

  async revoke({ tenant, server, user_id }: McpSignInReference): Promise<McpSignOut> {
    const person = (await this.config.cipherOf(tenant)).person(user_id);
    const [revoked_at_issuer] = await this.end(tenant, 'server = $2 AND person = $3', [
      server,
      person,
    ]);
    if (revoked_at_issuer !== undefined) return { revoked_at_issuer };
    throw new Fault('not_found', `This user is not signed in to "${server}".`);
  }

  /** Links go first, so that a sign-in which is under way cannot finish afterwards. */
  async eraseUser(tenant: string, userId: string): Promise<number> {
    const person = (await this.config.cipherOf(tenant)).person(userId);
    await this.database.repository(LinkRow).delete({ tenant, person });
    return (await this.end(tenant, 'person = $2', [person])).length;
  }

  /** The tokens are gone from here whatever their issuers say. Gives whether each has confirmed. */
  private async end(tenant: string, condition: string, values: unknown[]): Promise<boolean[]> {
    const allowPrivate = allowPrivateFor(await this.config.snapshot(tenant));
    const rows = await this.database.query<SignInRow>(
      `DELETE FROM mcp.sign_ins WHERE tenant = $1 AND ${condition} RETURNING *`,
      [tenant, ...values],
    );
    return Promise.all(
      rows.map(async (row) => {
        const { revoke } = await import('./issuer.ts');
        const isConfirmed = await revoke((await this.store.open(row)).grant, allowPrivate);
        log.info(
          { tenant, server: row.server, revoked_at_issuer: isConfirmed },
          'A sign-in to an MCP server was ended',
        );
        return isConfirmed;
      }),
    );
  }

  private async sweep(): Promise<boolean> {
    await this.links.prune();
    for (const tenant of Array.from(this.changed)) {
      this.changed.delete(tenant);
      try {
        if (await this.endOrphans(tenant)) this.changed.add(tenant);
      } catch (error) {
        this.changed.add(tenant);
        throw error;
      }
    }
    return this.changed.size > 0;
  }

  /** Those of servers that were removed or moved. Returns whether there may be more. */
  private async endOrphans(tenant: string): Promise<boolean> {
    const held = await this.database.query<{ binding: string }>(
      `SELECT binding FROM mcp.sign_ins WHERE tenant = $1
       UNION SELECT binding FROM mcp.client_issuers WHERE tenant = $1`,
      [tenant],
    );
    if (held.length === 0) return false;
    // Another replica may be ahead of this one, and have just signed someone in.
    await this.config.confirm();
    if (!(await this.config.tenants()).includes(tenant)) return false;
    const servers = Object.entries((await this.config.snapshot(tenant)).config.mcp_servers);
    const inUse = servers.map(([name, server]) => bindingOf(name, server));
    const orphaned = held
      .map(({ binding }) => binding)
      .filter((binding) => !inUse.includes(binding));
    if (orphaned.length === 0) return false;
    await this.database.repository(ClientIssuerRow).delete({ tenant, binding: Any(orphaned) });
    const some =
      'id IN (SELECT id FROM mcp.sign_ins WHERE tenant = $1 AND binding = ANY($2) LIMIT $3)';
    return (await this.end(tenant, some, [orphaned, SWEEP_BATCH_SIZE])).length > 0;
  }
}

const viewOf = ({ row, grant: { userId, authority } }: SignIn): McpSignIn => ({
  server: row.server,
  user_id: userId,
  issuer: authority.metadata.issuer,
  scope: authority.scope ?? '',
  signed_in_at: row.signed_in_at.toISOString(),
});
