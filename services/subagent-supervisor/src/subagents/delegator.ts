import { type LinkConfig, subagentLimitsFor } from '#config';
import { Fault, unwrap } from '#contracts';
import type { Sql } from '#event-store';
import { RunRow } from '../runs/run.entity.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import type { Run } from '../runs/run.types.ts';
import { routeDelegation } from './delegation.rules.ts';
import type { Parentage } from './parentage.ts';
import { type Call, labelOf } from './spawner.ts';

export interface Delegation {
  to: string;
  task: string;
  blocks: boolean;
  timeoutMs: number;
}

/** Starts runs of other agents, over links. */
export class Delegator {
  constructor(
    private readonly runs: RunQueue,
    private readonly parentage: Parentage,
  ) {}

  delegate({ caller, recordId, snapshot }: Call, delegation: Delegation): Promise<Run> {
    const { tenant, context } = caller;
    const { to, task, blocks, timeoutMs } = delegation;
    return this.runs.transact(tenant, async (tx) => {
      const known = await this.runs.findByKey(tx, tenant, recordId);
      if (known) return known;
      const parent = await this.parentage.lineageOf(tx, caller);
      const delegators = [...parent.delegators, context.agent_id];
      const link = unwrap(routeDelegation(snapshot, delegators, to));
      await requireRoom(tx, tenant, link, context.agent_id, to);
      return this.runs.start(tx, tenant, {
        key: recordId,
        kind: 'delegate',
        keyId: caller.key_id,
        // It is for the same user and chat, under the target's own policy.
        context: {
          ...context,
          agent_id: to,
          session_key: '',
          provider: '',
          sandbox_key: '',
          allow: [],
        },
        message: task,
        label: labelOf(task),
        delegators,
        parent,
        reports: !blocks,
        timeoutMs,
        maxRetries: subagentLimitsFor(snapshot, to).max_retries,
      });
    });
  }
}

async function requireRoom(
  sql: Sql,
  tenant: string,
  link: LinkConfig,
  from: string,
  to: string,
): Promise<void> {
  const open = { tenant, is_open: true, kind: 'delegate' };
  const there = { ...open, parent_agent_id: from, agent_id: to };
  const back = { ...open, parent_agent_id: to, agent_id: from };
  const ways = link.direction === 'bidirectional' ? [there, back] : there;
  if ((await sql.repository(RunRow).countBy(ways)) < link.max_concurrent) return;
  const limit = `The link to ${to} is at its limit (max_concurrent is ${link.max_concurrent}).`;
  throw new Fault('tool_failed', `${limit} Try again when a delegation has finished.`);
}
