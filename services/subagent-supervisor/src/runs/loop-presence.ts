import type { Clock } from '#concurrency';
import type { Database } from '#event-store';

/** How long a loop counts as connected between one claim and its next. */
const CLAIM_GAP_MS_MAX = 3_000;
const EVERY_AGENT = '';

/** Knows, across replicas, whether any agent loop would take an agent's runs. */
export class LoopPresence {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  async noteClaim(tenant: string, agentIds: string[], waitMs: number): Promise<void> {
    const untilMs = this.clock.now().getTime() + waitMs + CLAIM_GAP_MS_MAX;
    await this.database.query(
      `INSERT INTO supervisor.loops SELECT $1, agent_id, $3 FROM unnest($2::text[]) agent_id
       ORDER BY agent_id
       ON CONFLICT (tenant, agent_id) DO UPDATE SET until_ms = excluded.until_ms
       WHERE loops.until_ms < excluded.until_ms`,
      [tenant, agentIds.length > 0 ? agentIds : [EVERY_AGENT], untilMs],
    );
  }

  /** A loop is connected while it waits in a claim, or works on a run that it claimed. */
  async isConnected(tenant: string, agentId: string): Promise<boolean> {
    const signs = await this.database.query(
      `SELECT FROM supervisor.loops WHERE tenant = $1 AND agent_id IN ($2, $3) AND until_ms > $4
       UNION ALL
       SELECT FROM supervisor.runs
       WHERE tenant = $1 AND is_open AND state = 'running' AND kind <> 'turn'
         AND (serves = '{}' OR $2 = ANY(serves))
       LIMIT 1`,
      [tenant, agentId, EVERY_AGENT, this.clock.now().getTime()],
    );
    return signs.length > 0;
  }
}
