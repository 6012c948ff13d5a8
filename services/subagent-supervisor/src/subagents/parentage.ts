import type { ConfigCache } from '#config-cache';
import { type Caller, Fault } from '#contracts';
import type { Sql } from '#event-store';
import { outsideRun } from '../runs/lineage.ts';
import { refusalOf } from '../runs/run-directory.ts';
import { RunRow } from '../runs/run.entity.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import { ownSession, runningIn } from '../runs/run-queries.ts';
import type { Lineage } from '../runs/run.types.ts';
import { ownerOf, sessionOf } from '../sessions/scope.ts';

const CHILDREN_LISTED_MAX = 100;

export type Child = Pick<RunRow, 'id' | 'is_open' | 'stopped_by'>;

/** Ties a caller to the run that it is in, and to the subagents that it has started. */
export class Parentage {
  constructor(
    private readonly runs: RunQueue,
    private readonly config: ConfigCache,
  ) {}

  /** Under the tenant's lock, this keeps a child from slipping past its parent's cancellation. */
  async lineageOf(sql: Sql, { tenant, context, subagent, origins = [] }: Caller): Promise<Lineage> {
    const session = ownSession(await this.config.cipherOf(tenant), tenant, context);
    const runId = context.run_id || (await runningIn(sql, session));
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
    const children = await sql.repository(RunRow).find({
      select: { id: true, is_open: true, stopped_by: true, position: true },
      where: {
        tenant,
        kind: 'subagent',
        archived: false,
        parent_session: sessionOf(cipher, context),
        parent_agent_id: context.agent_id,
        owner: ownerOf(cipher, context),
      },
      order: { is_open: 'DESC', position: 'DESC' },
      take: CHILDREN_LISTED_MAX,
    });
    return children.sort((one, other) => other.position - one.position);
  }
}
