import type { Bus } from '#bus';
import { pause, retryUntil } from '#concurrency';
import { type ExecutionState, Host, isFault, messageOf, type ToolSpec } from '#contracts';
import type { ToolOutput } from '../tool.ts';
import { failedOutput, type Invocation, type Reporter } from './invocation.ts';
import { questionRelay } from './question-relay.ts';

const REPLY_MS_MAX = 5_000;
/** How long a host may be out of reach before it counts as dead. */
const SILENCE_MS_MAX = 8_000;
/** A timeout that comes this late shows that our own process stood still. */
const STALL_MS_MIN = 500;
const ATTEMPTS_MAX = 3;
/** How often a call is passed on to the instance that holds its state. */
const HOPS_MAX = 3;
/** How long a call that can be resumed waits for another host to appear. */
const HOST_RETURN_MS_MAX = 60_000;
const HOST_RETURN_POLL_MS = 500;

/** The gateway's end of the line to a `ToolHost`. */
export class RemoteTools {
  constructor(private readonly bus: Bus) {}

  /** Never throws. A tool that may have changed something is sent to its service only once. */
  async run(tool: ToolSpec, invocation: Invocation, reporter: Reporter): Promise<ToolOutput> {
    const repeatable = tool.resumable || (tool.capability === 'read-only' && !tool.inferred);
    let output = await this.attempt(tool, invocation, reporter);
    for (let hops = 0; output.heldBy && hops < HOPS_MAX; hops += 1) {
      if (reporter.signal.aborted) break;
      output = await this.attempt(tool, invocation, reporter, { holder: output.heldBy });
    }
    for (let attempts = 1; repeatable && attempts < ATTEMPTS_MAX; attempts += 1) {
      if (output.error?.code !== 'outcome_unknown' || reporter.signal.aborted) break;
      const patienceMs = tool.resumable ? HOST_RETURN_MS_MAX : 0;
      output = await this.attempt(tool, invocation, reporter, { patienceMs, lost: output });
      // That a later try never began says nothing of the first.
      const neverBegan = ['unavailable', 'overloaded'].includes(output.error?.code ?? '');
      if (tool.resumable && neverBegan) return lost(tool, output.error);
    }
    return output;
  }

  private async attempt(
    tool: ToolSpec,
    invocation: Invocation,
    reporter: Reporter,
    retry?: { patienceMs?: number; lost?: ToolOutput; holder?: string },
  ): Promise<ToolOutput> {
    const giveUpAtMs = performance.now() + (retry?.patienceMs ?? 0);
    let state: ExecutionState | undefined;
    while (!state) {
      try {
        state = await this.start(tool, invocation, retry?.holder);
      } catch (error) {
        if (isFault(error, 'too_large', 'overloaded')) return failedOutput(error.failure);
        if (!isFault(error, 'unavailable')) return lost(tool, error);
        if (performance.now() >= giveUpAtMs || reporter.signal.aborted)
          return retry?.lost ?? down(tool);
        await pause(HOST_RETURN_POLL_MS, reporter.signal);
      }
    }
    return this.follow(tool, invocation.recordId, state, reporter).catch((error: unknown) =>
      lost(tool, error),
    );
  }

  private async start(
    { name, source, upstream, host }: ToolSpec,
    call: Invocation,
    holder?: string,
  ): Promise<ExecutionState> {
    const message = {
      record_id: call.recordId,
      tool: { name, source, upstream },
      args: call.args,
      caller: call.caller,
      revision: call.snapshot.revision,
      deadline_ms: call.deadlineMs,
    };
    const options = { to: host, timeoutMs: REPLY_MS_MAX };
    if (!holder) return this.bus.request(Host.run, message, options);
    const toHolder = { ...options, to: `${host}.${holder}` };
    try {
      if (!(await this.isSilent(toHolder))) {
        return await this.bus.request(Host.follow, { start: message }, toHolder);
      }
    } catch (error) {
      // Only a holder that certainly did not take the call is replaced.
      if (!isFault(error, 'unavailable')) throw error;
    }
    return this.bus.request(Host.run, { ...message, gone_instance: holder }, options);
  }

  /** NATS takes minutes to notice a machine that has vanished, and each call meanwhile would be in doubt. */
  private async isSilent({ to }: { to: string }): Promise<boolean> {
    try {
      await this.bus.request(Host.follow, {}, { to, timeoutMs: SILENCE_MS_MAX });
      return false;
    } catch (error) {
      return isFault(error, 'timeout') && this.bus.isAnswering();
    }
  }

  private async follow(
    tool: ToolSpec,
    recordId: string,
    first: ExecutionState,
    reporter: Reporter,
  ): Promise<ToolOutput> {
    const options = { to: `${tool.host}.${first.instance}`, timeoutMs: REPLY_MS_MAX };
    let notesRecorded = 0;
    const ask = (): Promise<ExecutionState> => {
      const request = { record_id: recordId, notes_recorded: notesRecorded };
      return this.bus.request(
        Host.follow,
        { ...request, cancel: reporter.signal.aborted },
        options,
      );
    };
    const cancel = (): void => void ask().catch(() => undefined);
    if (!first.result) reporter.signal.addEventListener('abort', cancel, { once: true });
    const relay = questionRelay(reporter, (answer) => {
      const send = (): Promise<ExecutionState> =>
        this.bus.request(Host.follow, { record_id: recordId, answer }, options);
      return this.untilSilent(send, reporter.signal);
    });
    for (let state = first; ;) {
      for (const value of state.scrub_values) reporter.scrub(value);
      if (state.progress) reporter.progress(state.progress, state.progress_part);
      relay(state.result ? undefined : state.question);
      for (const reading of state.readings ?? []) reporter.meter(reading);
      if (state.result) return state.result as ToolOutput;
      for (const { type, data } of state.notes) await reporter.audit(type, data);
      notesRecorded += state.notes.length;
      const aborted = reporter.signal.aborted;
      state = await this.untilSilent(ask, reporter.signal);
      if (aborted && !state.result) reporter.signal.throwIfAborted();
    }
  }

  /** While NATS does not answer, or this process stands still, silence says nothing of the host. */
  private untilSilent(
    ask: () => Promise<ExecutionState>,
    signal: AbortSignal,
  ): Promise<ExecutionState> {
    let silentAtMs = performance.now() + SILENCE_MS_MAX;
    const askAndExcuse = (): Promise<ExecutionState> => {
      const stalledAtMs = performance.now() + REPLY_MS_MAX + STALL_MS_MIN;
      return ask().catch(async (error: unknown) => {
        const stoodStill = performance.now() > stalledAtMs;
        const isExcused = !signal.aborted && (stoodStill || !(await this.bus.isAnswering()));
        if (isExcused) silentAtMs = performance.now() + SILENCE_MS_MAX;
        throw error;
      });
    };
    return retryUntil(
      askAndExcuse,
      (error) => isFault(error, 'not_found') || performance.now() > silentAtMs,
    );
  }
}

const down = ({ name, host }: ToolSpec): ToolOutput =>
  failedOutput({
    code: 'unavailable',
    message: `${name} did not run, because its service (${host}) is down. Try again later.`,
  });

const lost = ({ name, host }: ToolSpec, error: unknown): ToolOutput =>
  failedOutput({
    code: 'outcome_unknown',
    message:
      `${name} was sent to ${host}, which then stopped answering. It may or may not have taken ` +
      `effect: check before calling it again. (${messageOf(error)})`,
  });
