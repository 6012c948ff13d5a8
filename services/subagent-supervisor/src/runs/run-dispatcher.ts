import { randomUUID } from 'node:crypto';
import type { ConfigCache } from '#config-cache';
import {
  type BeginRunRequest,
  type ClaimRunRequest,
  Fault,
  type KeyScope,
  type LeasedRun,
  type RunOffer,
  turnOfAttempt,
} from '#contracts';
import { currentTrace } from '#telemetry';
import { claimedAgents, enabledAmong, requireEnabledAgent } from '../coordination/key-scope.ts';
import { leaseMsOf } from '../coordination/leased-queue.ts';
import type { SessionStore } from '../sessions/session-store.ts';
import type { LoopPresence } from './loop-presence.ts';
import { noSuchRun, type RunQueue } from './run-queue.ts';
import { nextReady, ownSession, runningIn } from './run-queries.ts';
import { isRevoked } from './run-standing.ts';
import type { Run } from './run.types.ts';

/** Hands runs to agent loops, under a lease. */
export class RunDispatcher {
  constructor(
    private readonly runs: RunQueue,
    private readonly presence: LoopPresence,
    private readonly sessions: SessionStore,
    private readonly config: ConfigCache,
  ) {}

  async claim(scope: KeyScope, request: ClaimRunRequest, waitedMs: number): Promise<RunOffer> {
    const { tenant } = scope;
    const askedAtMs = this.runs.nowMs - waitedMs;
    const leaseMs = leaseMsOf(request.lease_ms);
    const serves = claimedAgents(await this.config.snapshot(tenant), scope, request.agent_ids);
    // One user's loop is no sign that anybody serves the agent.
    if (!scope.person) await this.presence.noteClaim(tenant, serves, request.wait_ms);
    const run = await this.runs.takeOrWait(tenant, request.wait_ms, {
      next: async (sql) => {
        const agentIds = enabledAmong(await this.config.snapshot(tenant), serves);
        return nextReady(sql, scope, agentIds, this.runs.nowMs);
      },
      claim: async (tx, { id }) => {
        const next = await this.runs.get(tx, tenant, id);
        if (!(await this.isRevoked(next))) {
          return this.runs.apply(tx, next, { type: 'claim', leaseMs, serves, askedAtMs });
        }
        await this.runs.cancel(tx, tenant, id, 'revoked');
        return undefined;
      },
    });
    return { run: run && (await this.leased(run)) };
  }

  async begin(scope: KeyScope, { context, lease_ms }: BeginRunRequest): Promise<RunOffer> {
    const { tenant } = scope;
    requireEnabledAgent(await this.config.snapshot(tenant), scope, context.agent_id);
    const leaseMs = leaseMsOf(lease_ms);
    const session = ownSession(await this.config.cipherOf(tenant), tenant, context);
    const order = { key: randomUUID(), kind: 'turn', context, message: '', maxRetries: 0 } as const;
    const run = await this.runs.transact(tenant, async (tx) => {
      const other = await runningIn(tx, session);
      if (other) {
        const busy = `This session is in the middle of run ${other}.`;
        throw new Fault('conflict', `${busy} Begin again when it has ended, or cancel it.`);
      }
      await this.sessions.touch(tx, tenant, context);
      const queued = await this.runs.start(tx, tenant, order);
      return this.runs.apply(tx, queued, { type: 'claim', leaseMs, serves: [] });
    });
    return { run: await this.leased(run) };
  }

  private async isRevoked(run: Run): Promise<boolean> {
    if (!isRevoked(run, await this.config.snapshot(run.tenant))) return false;
    // The key or the link may be newer than this replica's configuration.
    await this.config.confirm();
    return isRevoked(run, await this.config.snapshot(run.tenant));
  }

  private async leased(run: Run): Promise<LeasedRun> {
    const { id, order, brief, claim } = run;
    if (!brief || !claim) throw noSuchRun();
    return {
      run_id: id,
      lease: await this.runs.leaseFor(run),
      lease_ms: claim.lease_ms,
      kind: order.kind,
      message: brief.message,
      model: brief.model || undefined,
      max_iterations: order.max_iterations,
      context: { ...brief.context, turn_id: turnOfAttempt(brief.context.turn_id, claim.attempt) },
      attempt: claim.attempt,
      media: brief.media,
      // A run that a timer started joins the trace of its claim.
      traceparent: (await this.runs.traceOf(run)) ?? currentTrace().traceparent,
    };
  }
}
