import type { ConfigCache } from '#config-cache';
import { type Caller, Fault } from '#contracts';
import type { Sql } from '#event-store';
import { outsideRun } from '../runs/lineage.ts';
import { refusalOf } from '../runs/run-directory.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import { runningIn } from '../runs/run-queries.ts';
import type { Lineage } from '../runs/run.types.ts';
import { ownerOf, sessionOf } from '../sessions/scope.ts';

const CHILDREN_LISTED_MAX = 100;

export interface Child {
  id: string;
  is_open: boolean;
  stopped_by: string;
}

/** Ties a caller to the run that it is in, and to the subagents that it has started. */
export class Parentage {
  constructor(
    private readonly runs: RunQueue,
    private readonly config: ConfigCache,
  ) {}

  /** Under the tenant's lock, this keeps a child from slipping past its parent's cancellation. */
  async lineageOf(sql: Sql, { tenant, context, subagent, origins = [] }: Caller): Promise<Lineage> {
    const session = sessionOf(await this.config.cipherOf(tenant), context);
    const runId =
      context.run_id || (await runningIn(sql, { tenant, agentId: context.agent_id, session }));
    const run = runId ? await this.runs.get(sql, tenant, runId) : undefined;
    const refusal = run && refusalOf(run);
    if (refusal) throw Fault.from(refusal);
    return {
      context: outsideRun(context),
      runId: runId ?? '',
      depth: subagent?.depth ?? 0,
      origins,
      delegators: run?.order.delegators ?? [],
    };
  }

  /** The subagents of the caller's session that are not archived, newest first. */
  async childrenOf(sql: Sql, { tenant, context }: Caller): Promise<Child[]> {
    const cipher = await this.config.cipherOf(tenant);
    return sql.query<Child>(
      `SELECT id, is_open, stopped_by FROM (
         SELECT * FROM supervisor.runs
         WHERE tenant = $1 AND kind = 'subagent' AND NOT archived
           AND parent_session = $2 AND parent_agent_id = $3 AND owner = $4
         ORDER BY is_open DESC, position DESC LIMIT $5) children
       ORDER BY position DESC`,
      [
        tenant,
        sessionOf(cipher, context),
        context.agent_id,
        ownerOf(cipher, context),
        CHILDREN_LISTED_MAX,
      ],
    );
  }
}
