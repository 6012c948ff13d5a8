import { failureOf } from '#bus';
import { planeTime, within } from '#concurrency';
import { type CallResult, Fault, ID_BYTES_MAX } from '#contracts';
import {
  type CallRecord,
  type OpenCalls,
  ownerAwaiting,
  type OwnerLease,
  type ScriptHistory,
  type ScriptLog,
  type ScriptNote,
} from '#journal';
import type { Ending, ScriptThread, ScriptThreads } from '#script-engine';
import type { ToolOutput } from '#tool-kit';
import type { CallOutcomes } from '../call-outcomes.ts';
import type { CallOwner } from '../call-owner.ts';
import type { HeldCalls } from '../held/held-calls.ts';
import type { LiveCall } from '../live-call.ts';
import { askingResult, runningResult, suspendedResult } from '../results.ts';
import { effectsOf } from './effects.ts';
import {
  type InnerCall,
  type InnerCallParts,
  InnerCalls,
  patiently,
  SLICE_MS,
  type Standing,
} from './inner-calls.ts';
import type { ScriptSettings } from './run-code.tool.ts';
import { type ScriptFailure, Transcript } from './transcript.ts';

/** Leaves room for the number of an inner call. */
const CALL_ID_BYTES_MAX = ID_BYTES_MAX - '/2000'.length;

export interface ScriptRunParts extends InnerCallParts {
  threads: ScriptThreads;
  log: ScriptLog;
  lease: OwnerLease;
  openCalls: OpenCalls;
  owner: CallOwner;
  outcomes: CallOutcomes;
  held: HeldCalls;
}

/** A script's stay on this replica: from its start or a replay, to its end or its next suspension. */
export class ScriptRun {
  private readonly stopper = new AbortController();
  private readonly signal = this.stopper.signal;
  private readonly beganAtMs = performance.now();
  private readonly transcript: Transcript;
  private readonly calls: InnerCalls;

  constructor(
    private readonly parts: ScriptRunParts,
    private readonly live: LiveCall,
    private readonly history: ScriptHistory,
    private readonly settings: ScriptSettings,
    /** Aborts when this replica is about to stop. */
    private readonly draining: AbortSignal,
  ) {
    const { signal } = this;
    const requireOwned = (): Promise<void> =>
      this.orLeave(
        async () =>
          (await parts.openCalls.ownerOf(live.call.stream.recordId)) === parts.lease.owner,
      );
    this.transcript = new Transcript(settings.max_output_chars);
    this.calls = new InnerCalls(parts, { call: live.call, history, signal, requireOwned });
  }

  /** Its output is not used if the call has been ended or left meanwhile. */
  async run(code: string): Promise<ToolOutput> {
    const { live, settings, signal } = this;
    const limit = `It passed its limit of ${settings.timeout_seconds} s.`;
    const timer = setTimeout(
      () => this.stopper.abort(new Fault('timeout', limit)),
      Math.max(settings.timeout_seconds * 1000 - this.history.spentMs, 0),
    );
    const stopped = new Promise<never>((_resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason));
    });
    live.signal.addEventListener('abort', () => this.stopper.abort(live.signal.reason));
    if (live.signal.aborted) this.stopper.abort(live.signal.reason);
    let failure: ScriptFailure;
    try {
      const ending = await Promise.race([stopped, this.onThread(code)]);
      if (!ending.error) return this.transcript.success(ending);
      failure = ending.error;
    } catch (error) {
      failure = failureOf(error);
    } finally {
      clearTimeout(timer);
    }
    this.stopper.abort(Fault.from(failure));
    return live.left ? { forLlm: '' } : this.fail(failure);
  }

  private async fail(failure: ScriptFailure): Promise<ToolOutput> {
    const { parts, live } = this;
    const { stream, callId } = live.call;
    // A replica that was paused may find its time up, when another has long since gone on.
    const owner = await patiently(live.signal, () => parts.openCalls.ownerOf(stream.recordId));
    if (owner && owner !== parts.lease.owner) live.leave(runningResult(callId));
    if (live.left) return { forLlm: '' };
    await this.calls.untilStarted();
    const calls = await patiently(live.signal, () => parts.outcomes.endCallsOf(stream, callId));
    return this.transcript.failure(failure, effectsOf(calls));
  }

  private async onThread(code: string): Promise<Ending> {
    const { threads } = this.parts;
    const { stream, callId } = this.live.call;
    if (Buffer.byteLength(callId) > CALL_ID_BYTES_MAX) {
      throw new Fault('bad_request', `Its call_id is longer than ${CALL_ID_BYTES_MAX} bytes.`);
    }
    const thread = await threads.borrow(stream.tenant, this.signal);
    let isLent = true;
    const giveBack = (): void => {
      if (isLent) void threads.giveBack(thread);
      isLent = false;
    };
    this.signal.addEventListener('abort', giveBack);
    return this.play(code, thread).finally(giveBack);
  }

  private async play(code: string, thread: ScriptThread): Promise<Ending> {
    const { history, signal, transcript, calls, settings } = this;
    const { access, stream, callId: call_id, isResumed } = this.live.call;
    const seed = access.secrets.cipher.digest('script', stream.recordId);
    const limits = {
      cpuMs: settings.cpu_seconds * 1000,
      callsMax: settings.max_calls,
      outputCharactersMax: settings.max_output_chars,
    };
    const timeOf = (turn: number): number => history.times.get(turn) ?? planeTime.nowMs();
    signal.throwIfAborted();
    let now_ms = timeOf(0);
    let done = await thread.open({ code, seed, limits }, now_ms);
    for (let turn = 0; ; turn += 1) {
      for (const line of done.logs) transcript.logs.push(line);
      if (done.ending) {
        if (isResumed && !done.ending.error) await calls.requireNoMoreRecorded();
        return done.ending;
      }
      if (done.hasReadClock && !history.times.has(turn)) {
        await this.note({ call_id, note: 'script_read_clock', turn, now_ms });
      }
      if (this.draining.aborted) await this.suspend();
      calls.add(done.calls);
      const call = await calls.next();
      const answer = transcript.answerOf(call.tool, await this.resultOf(call));
      signal.throwIfAborted();
      now_ms = timeOf(turn + 1);
      done = await thread.answer(answer, now_ms);
    }
  }

  private async resultOf(call: Required<InnerCall>): Promise<CallResult> {
    const { callId: call_id, stream, scrubber } = this.live.call;
    const { number, fingerprint } = call;
    const tool = scrubber.text(call.tool).text;
    let standing = await call.standing;
    while ('open' in standing) {
      const { open } = standing;
      const isWanted = this.draining.aborted || this.parts.threads.isWantedFrom(stream.tenant);
      if (isWanted || needsPerson(open)) await this.suspend(open);
      const doing = [`Call ${number}: ${tool}.`, open.progress?.message].filter(Boolean);
      this.live.progress({ message: doing.join(' ') });
      standing = await this.follow(open);
    }
    const { result, isNewRefusal } = standing;
    if (isNewRefusal) {
      const outcome = result.error?.code ?? '';
      const refused = { number, tool, outcome, fingerprint };
      await this.note({ call_id, note: 'script_call_refused', ...refused }, { result });
    }
    return result;
  }

  private follow(record: CallRecord): Promise<Standing> {
    const { owner, outcomes } = this.parts;
    return patiently(this.signal, async () => {
      this.signal.throwIfAborted();
      const live = owner.find(record.tenant, record.opened.call_id);
      if (!live) return this.calls.standingOf(await outcomes.afterChange(record, SLICE_MS));
      const result = await within(SLICE_MS, live.outcome);
      if (result?.state === 'finished') return { result };
      return this.calls.standingOf(await outcomes.reload(record));
    });
  }

  /** Gives the script up until the call has ended, or else to the first replica that looks. */
  private async suspend(awaited?: CallRecord): Promise<never> {
    const { call } = this.live;
    const { callId: call_id } = call;
    const isForPerson = awaited !== undefined && needsPerson(awaited);
    const approval =
      awaited?.state.status === 'held'
        ? { ...awaited.state.approval, call_id: awaited.opened.call_id }
        : undefined;
    if (approval) await patiently(this.signal, () => this.parts.held.enterScript(call));
    await this.note(
      {
        call_id,
        note: 'script_suspended',
        owner: ownerAwaiting(awaited?.recordId),
        waits_for: awaited?.opened.call_id,
        spent_ms: Math.round(this.history.spentMs + performance.now() - this.beganAtMs),
        counts_from_ms: awaited && !isForPerson ? planeTime.nowMs() : undefined,
      },
      approval && { caller: call.invocation.caller, approval },
    );
    if (approval) return this.leave(suspendedResult(call_id, approval));
    const question = awaited?.question;
    return this.leave(question ? askingResult(call_id, question) : runningResult(call_id));
  }

  private note(data: ScriptNote['data'], payload?: ScriptNote['payload']): Promise<void> {
    const { log, lease } = this.parts;
    const note = { type: 'noted' as const, data, payload };
    return this.orLeave(() => log.append(this.live.call.stream, note, lease.owner));
  }

  /** `step` says whether the script is still this replica's. */
  private async orLeave(step: () => Promise<boolean>): Promise<void> {
    const { signal, parts } = this;
    const { stream, callId } = this.live.call;
    signal.throwIfAborted();
    if (await patiently(signal, step)) return;
    const record = await patiently(signal, () => parts.reader.load(stream.recordId));
    if (record?.state.status !== 'finished') this.leave(runningResult(callId));
    throw new Fault('cancelled', 'It was ended elsewhere.');
  }

  private leave(result: CallResult): never {
    this.live.leave(result);
    throw this.signal.reason;
  }
}

const needsPerson = ({ state, question }: CallRecord): boolean =>
  state.status === 'held' || question !== undefined;
