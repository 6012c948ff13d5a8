import { type Clock, Repeater } from '#concurrency';
import { agentOf, type Snapshot, teamOf } from '#config';
import type { ConfigCache } from '#config-cache';
import { isFault } from '#contracts';
import type { Database } from '#event-store';
import { inSpan } from '#telemetry';
import type { TaskLedger } from '../board/task-ledger.ts';
import type { Errand } from '../task/task-state.ts';
import type { Dispatch, Task } from '../task/task.types.ts';
import type { RunLink } from './run-link.ts';

const SWEEP_MS = 500;
const ERRANDS_PER_AGENT_MAX = 20;

/** The errands that are due for one agent, most urgent first. */
interface Round {
  tenant: string;
  team: string;
  agent_id: string;
  errands: { kind: Errand['kind']; id: string }[];
}

/** A lead that has left still hears how its tasks went, and one that is gone holds nothing up. */
function isDue(snapshot: Snapshot, { team, agent_id }: Round, kind: Errand['kind']): boolean {
  if (agent_id === '') return true;
  if (!snapshot.config.enabled || agentOf(snapshot, agent_id)?.enabled === false) return false;
  return kind !== 'dispatch' || teamOf(snapshot, agent_id)?.name === team;
}

/**
 * Does what the board owes its tasks. Every replica may do the same errand, or do it again after a
 * crash: the supervisor's keys and the decider make it count once.
 */
export class ErrandRunner extends Repeater {
  constructor(
    private readonly ledger: TaskLedger,
    private readonly runs: RunLink,
    private readonly database: Database,
    private readonly config: ConfigCache,
    private readonly clock: Clock,
  ) {
    super("The board's errands", SWEEP_MS, () => this.sweep());
  }

  override start(): void {
    this.ledger.onChange(() => this.wake());
    super.start();
  }

  /** One task's failure does not hold up the others. Whatever changes a task wakes the next sweep. */
  async sweep(): Promise<void> {
    if (!this.config.isConfirmed) return;
    const failures: unknown[] = [];
    for (const round of await this.due()) {
      const { tenant, errands } = round;
      const snapshot = await this.config.snapshot(tenant);
      for (const { kind, id } of errands) {
        if (!isDue(snapshot, round, kind)) continue;
        await this.run(kind, tenant, id).catch((error: unknown) => failures.push(error));
        // Without the supervisor, the rest would only fail in the same slow way.
        if (isFault(failures.at(-1), 'timeout')) throw failures.at(-1);
      }
    }
    if (failures.length > 0) throw failures[0];
  }

  private async due(): Promise<Round[]> {
    return this.database.query<Round>(
      `SELECT errands.tenant, errands.team, agent_id, to_json((array_agg(
         json_build_object('kind', kind, 'id', id) ORDER BY priority DESC, position))[1:$3]) AS errands
       FROM board.errands JOIN board.tasks ON tasks.tenant = errands.tenant AND id = task_id
       WHERE due_at_ms <= $1 AND errands.tenant = ANY($2) GROUP BY 1, 2, 3 ORDER BY agent_id`,
      [this.clock.now().getTime(), await this.config.tenants(), ERRANDS_PER_AGENT_MAX],
    );
  }

  private async run(kind: Errand['kind'], tenant: string, id: string): Promise<void> {
    if (kind === 'lapse') await this.ledger.change({ tenant, id }, { type: 'lapse' });
    else if (kind === 'dispatch') await this.dispatch(tenant, id);
    else if (kind === 'stop') await this.stopRuns(tenant, id);
    else await this.tell(tenant, id);
  }

  private async dispatch(tenant: string, id: string): Promise<void> {
    const task = await this.ledger.change({ tenant, id }, { type: 'dispatch' });
    if (task.dispatch?.runId !== '') return;
    const runId = await this.startRun(task, task.dispatch);
    await this.ledger.change(task, { type: 'note_run', number: task.dispatch.number, runId });
  }

  private async startRun(task: Task, dispatch: Dispatch): Promise<string> {
    const inputs = await this.ledger.getAll(this.database, task.tenant, task.dependsOn);
    return this.inTraceOf(task, 'dispatch task', () => this.runs.start(task, dispatch, inputs));
  }

  private async stopRuns(tenant: string, id: string): Promise<void> {
    const task = await this.ledger.get(this.database, tenant, id);
    for (const dispatch of task.withdrawn) {
      // Asking again is the only way to learn whether an unanswered request started a run.
      const runId = dispatch.runId || (await this.startRun(task, dispatch));
      await this.runs.stop(tenant, runId);
      await this.ledger.change(task, { type: 'close_run', number: dispatch.number, runId });
    }
  }

  private async tell(tenant: string, id: string): Promise<void> {
    const task = await this.ledger.get(this.database, tenant, id);
    const hasLead = await this.exists(tenant, task.origin.lead_id);
    for (const notice of task.brief ? task.notices : []) {
      const tell = (): Promise<string> => this.runs.tell(task, notice);
      const runId = hasLead ? await this.inTraceOf(task, 'report task', tell) : '';
      await this.ledger.change(task, { type: 'note_told', number: notice.number, runId });
    }
  }

  private async exists(tenant: string, agentId: string): Promise<boolean> {
    if (agentOf(await this.config.snapshot(tenant), agentId)) return true;
    // The agent may be newer than this replica's configuration.
    await this.config.confirm();
    return agentOf(await this.config.snapshot(tenant), agentId) !== undefined;
  }

  private async inTraceOf(task: Task, name: string, work: () => Promise<string>): Promise<string> {
    const traceparent = await this.ledger.traceOf(task);
    return inSpan(name, { parent: { traceparent } }, work);
  }
}
