import { createHmac } from 'node:crypto';
import type { Bus } from '#bus';
import { Repeater } from '#concurrency';
import type { Snapshot } from '#config';
import { type Caller, McpNotices } from '#contracts';
import type { Database } from '#event-store';
import { FoundToolsRow } from '../mcp.entity.ts';

const FOUND_COUNT_MAX = 40;
const KEPT = '24 hours';
const PRUNE_INTERVAL_MS = 600_000;
const PRUNE_BATCH_SIZE = 1_000;

/** What a session has found by searching, which is then listed for it on every replica. */
export class FoundTools extends Repeater {
  constructor(
    private readonly database: Database,
    private readonly bus: Bus,
  ) {
    super('Pruning found tools', PRUNE_INTERVAL_MS, () => this.prune());
  }

  async namesFor(snapshot: Snapshot, caller: Caller): Promise<string[]> {
    const finder = finderOf(snapshot, caller);
    const row = await this.database.repository(FoundToolsRow).findOneBy({ finder });
    return row?.names ?? [];
  }

  /** The newest come first, and push the oldest out. */
  async add(snapshot: Snapshot, caller: Caller, names: string[]): Promise<void> {
    await this.database.query(
      `INSERT INTO gateway.mcp_found_tools AS known VALUES ($1, $2)
       ON CONFLICT (finder) DO UPDATE SET at = now(), names =
         ($2 || ARRAY(SELECT name FROM unnest(known.names) AS name WHERE name <> ALL($2)))[:$3]`,
      [finderOf(snapshot, caller), names, FOUND_COUNT_MAX],
    );
    this.bus.notify(McpNotices.noteTools, { tenant: caller.tenant });
  }

  private async prune(): Promise<boolean> {
    const pruned = await this.database.query(
      `DELETE FROM gateway.mcp_found_tools WHERE finder IN (
         SELECT finder FROM gateway.mcp_found_tools WHERE at < now() - $1::interval LIMIT $2)
       RETURNING 1`,
      [KEPT, PRUNE_BATCH_SIZE],
    );
    return pruned.length === PRUNE_BATCH_SIZE;
  }
}

const finderOf = ({ naming_key }: Snapshot, { tenant, context }: Caller): string =>
  createHmac('sha256', naming_key)
    .update(
      JSON.stringify(['found', tenant, context.agent_id, context.user_id, context.session_key]),
    )
    .digest('base64url');
