import { subagentLimitsFor } from '#config';
import type { ConfigCache } from '#config-cache';
import { type Caller, Fault, unwrap } from '#contracts';
import type { Database, Sql, Transaction } from '#event-store';
import { cut, type ToolContext } from '#tool-kit';
import { originsOf } from '../runs/lineage.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import type { Run } from '../runs/run.types.ts';
import { sessionOf } from '../sessions/scope.ts';
import type { Child, Parentage } from './parentage.ts';
import { admitSubagent, type Census } from './spawn.rules.ts';

const LABEL_CHARACTERS = 50;
const STEERED_TASK_CHARACTERS_MAX = 50_000;

export type Call = Pick<ToolContext, 'caller' | 'recordId' | 'snapshot' | 'signal'>;

export interface Assignment {
  task: string;
  label?: string;
  model?: string;
  /** Set when the caller blocks, and so takes the result itself. */
  blockMs?: number;
}

export const labelOf = (task: string): string =>
  cut(task.replace(/\s+/g, ' ').trim(), LABEL_CHARACTERS).replace(/\n.*/, '...');

/** Starts and stops subagents. Each action may be repeated under the same record id. */
export class Spawner {
  constructor(
    private readonly runs: RunQueue,
    private readonly parentage: Parentage,
    private readonly database: Database,
    private readonly config: ConfigCache,
  ) {}

  spawn(call: Call, assignment: Assignment): Promise<Run> {
    return this.once(call, (tx) => this.start(tx, call, assignment));
  }

  async list(caller: Caller): Promise<Run[]> {
    const children = await this.parentage.childrenOf(this.database, caller);
    return this.runs.getAll(this.database, caller.tenant, children.reverse());
  }

  /** `which` is an id, a label, `last` or `all`. */
  async select(caller: Caller, which: string, sql: Sql = this.database): Promise<Child[]> {
    const children = await this.parentage.childrenOf(sql, caller);
    if (which === 'all') return children;
    const openFirst = children.toSorted((a, b) => Number(b.is_open) - Number(a.is_open));
    if (which === 'last') return openFirst.slice(0, 1);
    const byId = children.filter(({ id }) => id === which);
    if (byId.length > 0) return byId;
    for (const child of openFirst) {
      const { brief } = await this.runs.get(sql, caller.tenant, child.id);
      if (brief?.label === which) return [child];
    }
    throw new Fault(
      'tool_failed',
      'This session has no such subagent. The action list shows them.',
    );
  }

  /** Returns the ids of the subagents that it stopped. */
  cancel({ caller, recordId }: Call, which: string): Promise<string[]> {
    const { tenant } = caller;
    return this.runs.transact(tenant, async (tx) => {
      const children = await this.parentage.childrenOf(tx, caller);
      const stopped = children.filter(({ stopped_by }) => stopped_by === recordId);
      if (stopped.length > 0) return stopped.map(({ id }) => id);
      const chosen = (await this.select(caller, which, tx)).filter(({ is_open }) => is_open);
      for (const { id } of chosen)
        await this.runs.cancel(tx, tenant, id, 'cancelled', { stopped_by: recordId });
      return chosen.map(({ id }) => id);
    });
  }

  /** Both halves commit together, so no other spawn can take the place in between. */
  steer(call: Call, which: string, message: string): Promise<Run> {
    const { caller, recordId } = call;
    return this.once(call, async (tx) => {
      const [child] = await this.select(caller, which, tx);
      if (!child?.is_open) {
        throw new Fault('tool_failed', 'Only a running subagent can be steered. Spawn a new one.');
      }
      const { brief } = await this.runs.get(tx, caller.tenant, child.id);
      await this.runs.cancel(tx, caller.tenant, child.id, 'steered', { stopped_by: recordId });
      const earlier = cut(brief?.message ?? '', STEERED_TASK_CHARACTERS_MAX);
      const task = `${message}\n\nThis takes precedence over your earlier instructions:\n${earlier}`;
      return this.start(tx, call, { task, label: brief?.label, model: brief?.model });
    });
  }

  private once({ caller, recordId }: Call, work: (tx: Transaction) => Promise<Run>): Promise<Run> {
    return this.runs.transact(
      caller.tenant,
      async (tx) => (await this.runs.findByKey(tx, caller.tenant, recordId)) ?? work(tx),
    );
  }

  private async start(tx: Transaction, call: Call, assignment: Assignment): Promise<Run> {
    const { caller, recordId, snapshot } = call;
    const { task, label, model, blockMs } = assignment;
    const limits = subagentLimitsFor(snapshot, caller.context.agent_id);
    const parent = await this.parentage.lineageOf(tx, caller);
    const depth = parent.depth + 1;
    unwrap(admitSubagent(await this.census(tx, caller, depth), limits));
    return this.runs.start(tx, caller.tenant, {
      key: recordId,
      kind: 'subagent',
      keyId: caller.key_id,
      context: { ...caller.context, session_key: '' },
      message: task,
      label: label || labelOf(task),
      model: model || limits.model,
      origins: originsOf(caller),
      depth,
      delegators: parent.delegators,
      parent,
      reports: blockMs === undefined,
      timeoutMs: blockMs,
      maxIterations: limits.max_iterations,
      maxRetries: limits.max_retries,
      archiveAfterMs: limits.archive_after_minutes * 60_000,
    });
  }

  /** An agent's children are counted over all its sessions. A subagent has a count of its own. */
  private async census(sql: Sql, { tenant, context }: Caller, depth: number): Promise<Census> {
    const session = sessionOf(await this.config.cipherOf(tenant), context);
    const [{ total, siblings } = { total: 0, siblings: 0 }] = await sql.query<{
      total: number;
      siblings: number;
    }>(
      `SELECT count(*) AS total, count(*) FILTER (
         WHERE agent_id = $2 AND depth = $3 AND (depth = 1 OR parent_session = $4)) AS siblings
       FROM supervisor.runs WHERE tenant = $1 AND is_open AND kind = 'subagent'`,
      [tenant, context.agent_id, depth, session],
    );
    return { depth, inTenant: total, siblings };
  }
}
