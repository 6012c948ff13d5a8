import { Any, Not } from 'typeorm';
import type { McpOwnTool } from '#contracts';
import { type Database, olderThan, startsWith } from '#event-store';
import { HolderRow } from './scopes.entity.ts';

/** A replica that has not vouched for a connection for this long does not have it. */
const SILENCE = '15 seconds';
const KEPT = '1 hour';

/** Which replica has each owner's connection. The gateway finds out when that one has gone. */
export class Holders {
  constructor(
    private readonly database: Database,
    readonly instance: string,
  ) {}

  /** Gives the holder, which is this replica unless another is and may still live. */
  async claim(tenant: string, owner: string, goneInstance = ''): Promise<string> {
    const [row] = await this.database.query<{ holder: string }>(
      `INSERT INTO mcp.holders AS known (owner, tenant, holder) VALUES ($1, $2, $3)
       ON CONFLICT (owner) DO UPDATE SET
         holder = CASE WHEN known.holder = $4 THEN $3 ELSE known.holder END,
         tools = CASE WHEN known.holder IN ($3, $4) THEN NULL ELSE known.tools END,
         seen_at = CASE WHEN known.holder IN ($3, $4) THEN now() ELSE known.seen_at END
       RETURNING holder`,
      [owner, tenant, this.instance, goneInstance],
    );
    return row?.holder ?? this.instance;
  }

  /** Gives those of the owners that are still this replica's, and not being erased. */
  async renew(owners: string[]): Promise<Set<string>> {
    const rows = await this.database.query<{ owner: string }>(
      `UPDATE mcp.holders SET seen_at = now()
       WHERE holder = $1 AND owner = ANY($2) AND NOT is_erased RETURNING owner`,
      [this.instance, owners],
    );
    return new Set(rows.map(({ owner }) => owner));
  }

  async saveTools(owner: string, tools: McpOwnTool[]): Promise<void> {
    await this.database
      .repository(HolderRow)
      .update(
        { owner, holder: this.instance },
        { tools: tools.length > 0 ? JSON.stringify(tools) : null },
      );
  }

  /** Undefined when none of the tenant's owners has tools of its own. */
  async readTools(tenant: string, owners: string[]): Promise<McpOwnTool[] | undefined> {
    const rows = await this.database.query<{ tools: string | null }>(
      `SELECT DISTINCT CASE WHEN owner = ANY($2) THEN tools END AS tools FROM mcp.holders
       WHERE tenant = $1 AND tools IS NOT NULL AND seen_at > now() - $3::interval`,
      [tenant, owners, SILENCE],
    );
    if (rows.length === 0) return undefined;
    return rows.flatMap(({ tools }) => JSON.parse(tools ?? '[]') as McpOwnTool[]);
  }

  /** Tells an erasure that nothing is left here but the connections of these owners. */
  async confirmErased(remaining: string[]): Promise<void> {
    await this.database
      .repository(HolderRow)
      .delete({ is_erased: true, holder: this.instance, owner: Not(Any(remaining)) });
  }

  /** Asks the holders to end the connections under a folder, and gives how many there are. */
  async markErased(tenant: string, folder: string): Promise<number> {
    const rows = await this.database.query<{ is_open: boolean }>(
      `UPDATE mcp.holders SET is_erased = true WHERE tenant = $1 AND starts_with(owner, $2)
       RETURNING seen_at > now() - $3::interval AS is_open`,
      [tenant, folder, SILENCE],
    );
    return rows.filter(({ is_open }) => is_open).length;
  }

  async isErased(tenant: string, folder: string): Promise<boolean> {
    const holders = this.database.repository(HolderRow);
    const marked = { is_erased: true, tenant, owner: startsWith(folder) };
    await holders.delete({ ...marked, seen_at: olderThan(SILENCE) });
    return !(await holders.existsBy(marked));
  }

  async prune(): Promise<void> {
    await this.database.repository(HolderRow).delete({ seen_at: olderThan(KEPT) });
  }
}
