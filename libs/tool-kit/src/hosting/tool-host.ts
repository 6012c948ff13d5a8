import { type Bus, failureOf } from '#bus';
import { InFlight, pause, planeTime, within } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { type ExecutionState, Fault, type FollowRequest, type InvocationMessage } from '#contracts';
import type { ToolRunner } from '../pack.ts';
import type { ToolOutput, ToolReference } from '../tool.ts';
import { Execution } from './execution.ts';
import { failedOutput, runInvocation } from './invocation.ts';
import { lateReadingsOf, sendReadings } from './late-readings.ts';

/** Short, because until this first reply the gateway does not know which replica has the call. */
const FIRST_REPLY_MS = 200;
const FOLLOW_MS = 2_000;
/** How long a result waits for a gateway whose connection has dropped. */
const RESULT_KEPT_MS = 30_000;
const ABORT_GRACE_MS = 5_000;
const COLLECTION_MS = 100;
const LAST_READINGS_MS_MAX = 2_000;

/** Runs a service's tools for the gateway. */
export class ToolHost {
  private readonly executions = new Map<string, Execution>();
  private readonly running = new InFlight();
  private readonly reporting = new InFlight();
  private isDraining = false;

  constructor(
    private readonly bus: Bus,
    private readonly config: ConfigCache,
    private readonly workspaceRoot: string,
    private readonly runners: ToolRunner[],
    /** Tells this host from its replicas. */
    private readonly instance: string,
  ) {}

  /** Gives the calls that are running until the drain time is up. */
  async drain(timeoutMs: number): Promise<void> {
    this.isDraining = true;
    if (await within(timeoutMs, this.running.idle())) return;
    for (const execution of this.executions.values()) {
      execution.abort('unavailable', `${this.bus.name} stopped before the tool had finished.`);
    }
    await within(ABORT_GRACE_MS, this.running.idle());
  }

  async stop(): Promise<void> {
    if (this.executions.size > 0) await pause(COLLECTION_MS);
    await within(LAST_READINGS_MS_MAX, this.reporting.idle());
  }

  async run(message: InvocationMessage): Promise<ExecutionState> {
    const id = message.record_id;
    if (planeTime.nowMs() > message.deadline_ms) {
      throw new Fault('unavailable', 'The call reached its service too late, and did not run.');
    }
    const known = this.executions.get(id);
    const execution = known && !known.wasPassedOn ? known : this.begin(message);
    const state = await execution.state(this.instance, FIRST_REPLY_MS);
    if (state.result) this.executions.delete(id);
    else void execution.ended.then(() => this.forgetLater(id, execution));
    return state;
  }

  async follow(request: FollowRequest): Promise<ExecutionState> {
    if (request.start) {
      if (this.isDraining) throw new Fault('unavailable', 'This host takes no more calls.');
      return this.run(request.start);
    }
    const execution = this.executions.get(request.record_id);
    if (!execution) throw new Fault('not_found', 'This host no longer has the call.');
    if (request.answer) {
      execution.answer(request.answer);
      return { instance: this.instance, scrub_values: [], notes: [] };
    }
    execution.acknowledgeNotes(request.notes_recorded);
    if (request.cancel) execution.abort('cancelled', 'The call was cancelled.');
    return execution.state(this.instance, request.cancel ? 0 : FOLLOW_MS);
  }

  private begin(message: InvocationMessage): Execution {
    const execution = new Execution((readings) => {
      this.reporting.enter();
      const late = lateReadingsOf(message.record_id, message, readings);
      return sendReadings(this.bus, late).finally(() => this.reporting.leave());
    });
    this.executions.set(message.record_id, execution);
    this.running.enter();
    const timer = setTimeout(
      () => execution.abort('timeout', 'The tool ran out of time.'),
      message.deadline_ms - planeTime.nowMs(),
    );
    execution.ended = this.execute(message, execution)
      .then((output) => execution.finish(output))
      .catch((error: unknown) => execution.finish(failedOutput(failureOf(error))))
      .finally(() => {
        clearTimeout(timer);
        this.running.leave();
      });
    return execution;
  }

  private async execute(message: InvocationMessage, execution: Execution): Promise<ToolOutput> {
    const { caller } = message;
    const invocation = {
      recordId: message.record_id,
      tool: message.tool as ToolReference,
      args: message.args,
      caller,
      snapshot: await this.config.snapshot(caller.tenant, message.revision),
      deadlineMs: message.deadline_ms,
      goneInstance: message.gone_instance,
    };
    const output = await runInvocation(this.runners, this.workspaceRoot, invocation, execution);
    if (!output.error || !execution.wasInterrupted) return output;
    return {
      ...output,
      error: { code: 'outcome_unknown', message: execution.signal.reason.message },
    };
  }

  private forgetLater(id: string, execution: Execution): void {
    setTimeout(() => {
      if (this.executions.get(id) === execution) this.executions.delete(id);
    }, RESULT_KEPT_MS).unref();
  }
}
