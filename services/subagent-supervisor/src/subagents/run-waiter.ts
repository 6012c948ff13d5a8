import { Any, LessThan } from 'typeorm';
import { Fault, isFault } from '#contracts';
import type { Database } from '#event-store';
import { type Changes, runsTopic } from '../coordination/changes.ts';
import type { Outages } from '../coordination/outages.ts';
import type { LoopPresence } from '../runs/loop-presence.ts';
import { RunRow, WaitRow } from '../runs/run.entity.ts';
import type { RunQueue } from '../runs/run-queue.ts';
import { reportKeyOf } from '../runs/run-report.ts';
import type { Run } from '../runs/run.types.ts';
import type { Call } from './spawner.ts';

/** Covers a loop that is between two claims. */
const LOOP_ABSENT_MS_MAX = 1_500;
/** Covers loops that are finding their way back after a restart, or after one of them died. */
const LOOP_RETURN_MS_MAX = 15_000;
const HOLD_GRACE_MS = 10_000;

export type WaitEnd = 'ended' | 'no_loop' | 'timeout';

type OpenRun = Pick<RunRow, 'agent_id' | 'state' | 'attempt'>;

export const noLoop = (agentId: string): Fault =>
  new Fault(
    'unavailable',
    `No agent loop is connected for the agent ${agentId}, so nothing would take this run. ` +
      'Do the work yourself, or have an operator start a loop (toolplane agent, or runs.claim).',
  );

/** Blocks a tool call on runs. All its state is in the database, so any replica can carry on. */
export class RunWaiter {
  constructor(
    private readonly runs: RunQueue,
    private readonly presence: LoopPresence,
    private readonly database: Database,
    private readonly changes: Changes,
    private readonly outages: Outages,
  ) {}

  /** Waits for a run that lives only for this call, and that ends with it. */
  async outcomeOf(call: Call, { tenant, id, order }: Run): Promise<Run> {
    const stop = (cause: 'cancelled' | 'no_loop'): Promise<unknown> =>
      this.runs.transact(tenant, (tx) =>
        this.runs.cancel(tx, tenant, id, cause, { stopped_by: call.recordId }),
      );
    try {
      if ((await this.watch(call, [id], order.at_ms, Infinity)) === 'no_loop')
        await stop('no_loop');
    } catch (error) {
      if (!isFault(error, 'outcome_unknown')) await stop('cancelled');
      throw error;
    }
    const run = await this.runs.get(this.database, tenant, id);
    if (run.cause === 'no_loop') throw noLoop(order.agent_id);
    return run;
  }

  /**
   * Waits for runs that would report by themselves. Their reports are held back meanwhile, and
   * dropped for those that `shownWhole` names, so the parent hears each result once.
   */
  async collect(
    call: Call,
    ids: string[],
    timeoutMs: number,
    shownWhole: (runs: Run[]) => Run[],
  ): Promise<{ end: WaitEnd; runs: Run[] }> {
    const { tenant } = call.caller;
    const startedAtMs = await this.hold(call, ids, timeoutMs);
    const end = await this.watch(call, ids, startedAtMs, startedAtMs + timeoutMs).catch(
      async (error: unknown) => {
        if (!isFault(error, 'outcome_unknown')) await this.release(call);
        throw error;
      },
    );
    const runs = await this.runs.transact(tenant, async (tx) => {
      const loaded = await this.runs.getAll(tx, tenant, ids);
      for (const { id } of shownWhole(loaded)) {
        const report = await this.runs.findByKey(tx, tenant, reportKeyOf(id));
        if (report?.state !== 'queued') continue;
        await this.runs.apply(tx, report, { type: 'cancel', cause: 'collected' });
      }
      return loaded;
    });
    await this.release(call);
    return { end, runs };
  }

  private async watch(
    call: Call,
    ids: string[],
    sinceMs: number,
    untilMs: number,
  ): Promise<WaitEnd> {
    const { caller, signal } = call;
    let resumed = this.runs.nowMs - sinceMs > LOOP_ABSENT_MS_MAX;
    let servedAtMs = performance.now();
    const end = await this.changes.until<WaitEnd>(
      runsTopic(caller.tenant),
      { signal },
      async () => {
        // The runs are safe in the database, so its being away for a while ends no wait.
        const look = await this.look(caller.tenant, ids).catch(unlessUnavailable);
        if (look?.open.length === 0) return 'ended';
        if (this.runs.nowMs >= untilMs) return 'timeout';
        const isCutOff = !look || this.outages.isUnderWay;
        resumed ||= isCutOff;
        if (isCutOff || look.served) servedAtMs = performance.now();
        const patient = resumed || look?.open.some(({ attempt }) => attempt > 0);
        const patienceMs = patient ? LOOP_RETURN_MS_MAX : LOOP_ABSENT_MS_MAX;
        return performance.now() - servedAtMs > patienceMs ? 'no_loop' : undefined;
      },
    );
    if (end) return end;
    if (isFault(signal.reason, 'cancelled', 'timeout')) throw signal.reason;
    // With this code the gateway sends the call to another replica.
    throw new Fault('outcome_unknown', 'The supervisor stopped while this call was waiting.');
  }

  private async look(tenant: string, ids: string[]): Promise<{ open: OpenRun[]; served: boolean }> {
    const open = await this.database.repository(RunRow).find({
      select: { agent_id: true, state: true, attempt: true },
      where: { tenant, id: Any(ids), is_open: true },
    });
    const [first] = open;
    if (!first || open.some(({ state }) => state === 'running')) return { open, served: true };
    return { open, served: await this.presence.isConnected(tenant, first.agent_id) };
  }

  /** Returns when the call first began to wait. */
  private async hold(
    { caller, recordId }: Call,
    ids: string[],
    timeoutMs: number,
  ): Promise<number> {
    const nowMs = this.runs.nowMs;
    const [row] = await this.database.query<{ started_at_ms: number }>(
      `INSERT INTO supervisor.waits (tenant, record_id, run_ids, started_at_ms, held_until_ms)
       VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (tenant, record_id) DO UPDATE SET run_ids = $3 RETURNING started_at_ms`,
      [caller.tenant, recordId, ids, nowMs, nowMs + timeoutMs + HOLD_GRACE_MS],
    );
    return row?.started_at_ms ?? nowMs;
  }

  /** Also clears what waits that never came back have left. */
  private async release({ caller, recordId }: Call): Promise<void> {
    const { tenant } = caller;
    await this.database.repository(WaitRow).delete([
      { tenant, record_id: recordId },
      { tenant, held_until_ms: LessThan(this.runs.nowMs) },
    ]);
  }
}

function unlessUnavailable(error: unknown): undefined {
  if (!isFault(error, 'unavailable')) throw error;
}
