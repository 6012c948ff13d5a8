import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { type Database, startsWith } from '#event-store';
import { removeTree } from '#workspace';
import { type Owners, SESSION_SUFFIX } from './owner.ts';
import { VisitRow } from './scopes.entity.ts';

const KEPT = '30 days';
const REMEMBERED_COUNT_MAX = 10_000;
/** A visit is written again after this long, so that one in use is never pruned. */
const REMEMBERED_MS = 3_600_000;
const PRUNE_BATCH_SIZE = 200;

/** Which of a server's processes or sessions each workspace and each chat used last. */
export class Visits {
  private readonly recorded = new LRUCache<string, string>({
    max: REMEMBERED_COUNT_MAX,
    ttl: REMEMBERED_MS,
  });

  constructor(
    private readonly database: Database,
    private readonly workspaceRoot: string,
  ) {}

  /** Returns whether the caller's earlier calls went to another, whose state is therefore lost. */
  async record(tenant: string, { user, session }: Owners, life: string): Promise<boolean> {
    if (this.recorded.get(session) === life) return false;
    const changed = await this.database.query(
      `WITH noted AS (
         INSERT INTO mcp.visits (owner, tenant, life) SELECT unnest($1::text[]), $2, $3
         ON CONFLICT (owner) DO UPDATE SET life = $3, at = now())
       SELECT FROM mcp.visits WHERE owner = ANY($1) AND life <> $3`,
      [[user, session], tenant, life],
    );
    this.recorded.set(session, life);
    return changed.length > 0;
  }

  async erase(tenant: string, folder: string): Promise<void> {
    await this.database.repository(VisitRow).delete({ tenant, owner: startsWith(folder) });
  }

  /** Nothing says when a chat is over, so its folder goes with the record of its last visit. */
  async prune(): Promise<boolean> {
    const pruned = await this.database.query<{ owner: string }>(
      `DELETE FROM mcp.visits WHERE owner IN (
         SELECT owner FROM mcp.visits WHERE at < now() - $1::interval LIMIT $2)
       RETURNING owner`,
      [KEPT, PRUNE_BATCH_SIZE],
    );
    for (const { owner } of pruned) {
      if (owner.endsWith(SESSION_SUFFIX)) await removeTree(join(this.workspaceRoot, owner));
    }
    return pruned.length === PRUNE_BATCH_SIZE;
  }
}
