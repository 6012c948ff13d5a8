import { failureOf } from '#bus';
import { InFlight, retryUntil, within } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { type CallResult, type Failure, Fault, isFault, type JsonObject } from '#contracts';
import type { Ending, JournalReader, JournalWriter } from '#journal';
import { ATTRIBUTE, inSpan, log, markFailed, type Span } from '#telemetry';
import { joinParts, type ToolOutput } from '#tool-kit';
import { measureCall, toolTypeOf } from './call-metrics.ts';
import type { Dispatcher } from './dispatcher.ts';
import type { Extensions } from './extensions.ts';
import { LiveCall, type OwnedCall } from './live-call.ts';
import { failedResult, finishedResult, resultOfRecord, runningResult } from './results.ts';
import { isScriptTool } from './scripts/script-name.ts';
import { billOf, type Metering } from './usage/metering.ts';

const LAST_COMMIT_MS_MAX = 3_000;

/** A pure tool that takes longer is recorded as started, so that others can find and cancel it. */
const HEAD_START_MS = 100;

const UNCLAIMED: Failure = { code: 'cancelled', message: 'The call was not recorded.' };

/** Commits this process as the call's owner, with the outcome if there is one. False if another is. */
export type Claim = (ending?: Ending) => Promise<boolean>;

const keyOf = (tenant: string, callId: string): string => `${tenant}/${callId}`;

/** Runs the calls that this process has started, and commits each one's outcome. */
export class CallOwner {
  private readonly live = new Map<string, LiveCall>();
  private readonly inFlight = new InFlight();
  private drainEndsAtMs = performance.now();
  private drainTimer?: NodeJS.Timeout;
  private stopped = false;
  private runScript?: (live: LiveCall) => Promise<ToolOutput>;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly writer: JournalWriter,
    private readonly reader: JournalReader,
    private readonly extensions: Extensions,
    private readonly config: ConfigCache,
    private readonly metering: Metering,
  ) {}

  get calls(): Iterable<LiveCall> {
    return this.live.values();
  }

  runScriptsWith(run: (live: LiveCall) => Promise<ToolOutput>): void {
    this.runScript = run;
  }

  find(tenant: string, callId: string): LiveCall | undefined {
    return this.live.get(keyOf(tenant, callId));
  }

  /**
   * Runs the call if `claim` commits its start, and gives nothing otherwise. `release` is called
   * once the call has its outcome, or is known to have no start.
   */
  async run(call: OwnedCall, claim: Claim, release: () => void): Promise<LiveCall | undefined> {
    let isClaimed = false;
    try {
      isClaimed = await claim();
    } finally {
      if (!isClaimed) {
        release();
        await this.metering.settle(call, {});
      }
    }
    if (!isClaimed) return undefined;
    const live = this.begin(call, release, async (begun, pending) => {
      const result = await pending;
      return begun.left ?? this.commit(begun, result);
    });
    this.live.set(keyOf(call.stream.tenant, call.callId), live);
    return live;
  }

  /** As `run`, for a pure tool. If that is quick, its start and its outcome take one commit. */
  runFirst(call: OwnedCall, claim: Claim, release: () => void): Promise<LiveCall | undefined> {
    return new Promise((resolve, reject) => {
      this.begin(call, release, async (live, pending) => {
        const result = await within(HEAD_START_MS, pending);
        // A redaction must be noted before the outcome is.
        const ending = result?.redactions === 0 ? endingOf(live, result) : undefined;
        if (!(await claim(ending).catch(reject))) {
          if (!result) live.abort(UNCLAIMED);
          resolve(undefined);
          return undefined;
        }
        resolve(live);
        if (ending) return ending.result;
        this.live.set(keyOf(call.stream.tenant, call.callId), live);
        return this.commit(live, await pending);
      });
    });
  }

  start(): void {}

  drain(timeoutMs: number): void {
    this.drainEndsAtMs = performance.now() + timeoutMs;
    this.drainTimer = setTimeout(() => this.abortAll(), timeoutMs);
  }

  async stop(): Promise<void> {
    await within(Math.max(this.drainEndsAtMs - performance.now(), 0), this.inFlight.idle());
    clearTimeout(this.drainTimer);
    this.abortAll();
    await within(LAST_COMMIT_MS_MAX, this.inFlight.idle());
    this.stopped = true;
  }

  private abortAll(): void {
    for (const live of this.live.values()) {
      if (isScriptTool(live.call.tool)) live.leave(runningResult(live.call.callId));
      const message =
        'The gateway stopped during this call, which may or may not have taken effect.';
      live.abort({ code: 'outcome_unknown', message: `${message} Check before calling again.` });
    }
  }

  /** Sets the tool going. `record` gives the committed outcome, or nothing for a call with no start. */
  private begin(
    call: OwnedCall,
    release: () => void,
    record: (live: LiveCall, result: Promise<CallResult>) => Promise<CallResult | undefined>,
  ): LiveCall {
    const { tool, stream, callId } = call;
    const audit = (type: string, data: JsonObject): Promise<void> => this.note(call, type, data);
    const conduct = async (live: LiveCall, span: Span): Promise<CallResult> => {
      const script = isScriptTool(tool) ? this.runScript?.(live) : undefined;
      void (script ?? this.dispatcher.run(call, live)).then((output) => live.finish(output));
      const result = await record(live, this.resultOf(live));
      const settling = this.metering.settle(call, (result && live.bill) ?? {});
      if (settling) await settling;
      if (!result) return failedResult(callId, UNCLAIMED, call.scrubber);
      if (!live.left)
        measureCall(stream.tenant, tool, result, performance.now() - live.startedAtMs);
      if (span.isRecording()) describe(span, live, result);
      return result;
    };
    this.inFlight.enter();
    return new LiveCall(call, audit, this.metering.recordLater, async (live) => {
      try {
        return await inSpan(`execute_tool ${tool.name}`, {}, (span) => conduct(live, span));
      } finally {
        const key = keyOf(stream.tenant, callId);
        if (this.live.get(key) === live) this.live.delete(key);
        this.inFlight.leave();
        release();
      }
    });
  }

  private async resultOf(live: LiveCall): Promise<CallResult> {
    const output = await live.output;
    try {
      const joined = output.parts?.length ? await this.join(output, live) : output;
      return finishedResult(live.call.callId, joined, live.scrubber);
    } catch (error) {
      return failedResult(
        live.call.callId,
        { ...failureOf(error), code: 'tool_failed' },
        live.scrubber,
      );
    }
  }

  /** By the secrets of this moment, since one may have been saved while a long command ran. */
  private async join(output: ToolOutput, live: LiveCall): Promise<ToolOutput> {
    const { scrubber } = await this.config.secrets(live.call.stream.tenant).catch(() => live.call);
    return joinParts(output, live.scrubberOn(scrubber));
  }

  /** Keeps trying for as long as the process lives. Until it succeeds, the call is `running`. */
  private commit(live: LiveCall, result: CallResult): Promise<CallResult> {
    const { call } = live;
    const { data } = endingOf(live, result);
    let attempts = 0;
    const attempt = async (): Promise<CallResult> => {
      attempts += 1;
      if (result.redactions > 0) await this.extensions.noteRedaction(call.invocation);
      const found = (await live.output).changes;
      const changes = found && live.scrubber.json(found).value;
      if (await this.writer.close(call.stream, data, result, undefined, changes)) return result;
      // Another outcome came first, or this one did and its acknowledgement was lost.
      const record = await this.reader.load(call.stream.recordId);
      const committed = record ? resultOfRecord(record) : result;
      if (attempts === 1 || committed.error?.code !== result.error?.code) {
        live.bill = {};
        this.metering.recordLater(call, live.readings);
      }
      return committed;
    };
    return retryUntil(attempt, (error) => this.stopped || !isFault(error)).catch(
      (error: unknown) => {
        log.error({ error, record_id: call.stream.recordId }, 'An outcome was left to the sweeper');
        return runningResult(call.callId);
      },
    );
  }

  private async note(
    { stream, callId, scrubber }: OwnedCall,
    type: string,
    data: JsonObject,
  ): Promise<void> {
    if (await this.writer.note(stream, callId, type, scrubber.json(data).value)) return;
    throw new Fault('cancelled', 'The call has ended.');
  }
}

function endingOf(live: LiveCall, result: CallResult): Ending {
  const { call, startedAtMs } = live;
  live.bill = billOf(call, live.readings, !result.error);
  const data = {
    call_id: call.callId,
    tool: call.tool.name,
    agent_id: call.invocation.caller.context.agent_id,
    outcome: result.error?.code ?? 'ok',
    duration_ms: Math.round(performance.now() - startedAtMs),
    redactions: result.redactions,
    usage: live.bill.usage,
    cost: live.bill.cost,
  };
  return { data, result };
}

function describe(span: Span, { call }: LiveCall, result: CallResult): void {
  const { agent_id, session_key } = call.invocation.caller.context;
  span.setAttributes({
    [ATTRIBUTE.operation]: 'execute_tool',
    [ATTRIBUTE.tool]: call.tool.name,
    [ATTRIBUTE.toolType]: toolTypeOf(call.tool),
    [ATTRIBUTE.callId]: call.callId,
    [ATTRIBUTE.agent]: agent_id,
    [ATTRIBUTE.conversation]: session_key || undefined,
    [ATTRIBUTE.tenant]: call.stream.tenant,
    [ATTRIBUTE.redactions]: result.redactions,
  });
  if (result.error) markFailed(span, result.error.code);
}
