import { failureOf } from '#bus';
import { InFlight, retryUntil, within } from '#concurrency';
import type { ConfigCache } from '#config-cache';
import { type CallFinished, type CallResult, Fault, isFault, type JsonObject } from '#contracts';
import type { JournalReader, JournalWriter } from '#journal';
import { ATTRIBUTE, inSpan, log, markFailed, type Span } from '#telemetry';
import { joinParts, type ToolOutput } from '#tool-kit';
import { measureCall, toolTypeOf } from './call-metrics.ts';
import type { Dispatcher } from './dispatcher.ts';
import type { Extensions } from './extensions.ts';
import { LiveCall, type OwnedCall } from './live-call.ts';
import { failedResult, finishedResult, resultOfRecord, runningResult } from './results.ts';

const LAST_COMMIT_MS_MAX = 3_000;

const keyOf = (tenant: string, callId: string): string => `${tenant}/${callId}`;

/** Runs the calls that this process has started, and commits each one's outcome. */
export class CallOwner {
  private readonly live = new Map<string, LiveCall>();
  private readonly inFlight = new InFlight();
  private drainEndsAtMs = Date.now();
  private drainTimer?: NodeJS.Timeout;
  private stopped = false;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly writer: JournalWriter,
    private readonly reader: JournalReader,
    private readonly extensions: Extensions,
    private readonly config: ConfigCache,
  ) {}

  get calls(): Iterable<LiveCall> {
    return this.live.values();
  }

  find(tenant: string, callId: string): LiveCall | undefined {
    return this.live.get(keyOf(tenant, callId));
  }

  /** Call this only once the start is committed. `release` is called when the outcome is. */
  run(call: OwnedCall, release: () => void): LiveCall {
    const key = keyOf(call.stream.tenant, call.callId);
    const audit = (type: string, data: JsonObject): Promise<void> => this.note(call, type, data);
    const live = new LiveCall(call, audit, async (started) => {
      try {
        return await inSpan(`execute_tool ${call.tool.name}`, {}, (span) =>
          this.conduct(started, span),
        );
      } finally {
        this.live.delete(key);
        this.inFlight.leave();
        release();
      }
    });
    this.live.set(key, live);
    this.inFlight.enter();
    return live;
  }

  start(): void {}

  drain(timeoutMs: number): void {
    this.drainEndsAtMs = Date.now() + timeoutMs;
    this.drainTimer = setTimeout(() => this.abortAll(), timeoutMs);
  }

  async stop(): Promise<void> {
    await within(Math.max(this.drainEndsAtMs - Date.now(), 0), this.inFlight.idle());
    clearTimeout(this.drainTimer);
    this.abortAll();
    await within(LAST_COMMIT_MS_MAX, this.inFlight.idle());
    this.stopped = true;
  }

  private abortAll(): void {
    for (const live of this.live.values()) {
      const message =
        'The gateway stopped during this call, which may or may not have taken effect.';
      live.abort({ code: 'outcome_unknown', message: `${message} Check before calling again.` });
    }
  }

  private async conduct(live: LiveCall, span: Span): Promise<CallResult> {
    const { tool, invocation, stream } = live.call;
    void this.dispatcher.run(tool, invocation, live).then((output) => live.finish(output));
    const result = await this.commit(live, await this.resultOf(live));
    measureCall(stream.tenant, tool, result, Date.now() - live.startedAtMs);
    if (span.isRecording()) describe(span, live, result);
    return result;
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
  private commit({ call, startedAtMs }: LiveCall, result: CallResult): Promise<CallResult> {
    const data: CallFinished = {
      call_id: call.callId,
      tool: call.tool.name,
      agent_id: call.invocation.caller.context.agent_id,
      outcome: result.error?.code ?? 'ok',
      duration_ms: Date.now() - startedAtMs,
      redactions: result.redactions,
    };
    const attempt = async (): Promise<CallResult> => {
      if (result.redactions > 0) await this.extensions.noteRedaction(call.invocation);
      if (await this.writer.close(call.stream, data, result)) return result;
      // Another outcome came first, or this one did and its acknowledgement was lost.
      const record = await this.reader.load(call.stream.recordId);
      return record ? resultOfRecord(record) : result;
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
