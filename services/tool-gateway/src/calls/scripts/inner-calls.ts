import { failureOf } from '#bus';
import { pause, retryUntil } from '#concurrency';
import { type CallResult, Fault, isFault, MESSAGE_BYTES_MAX, parseExactJson } from '#contracts';
import { type CallRecord, isExcerpt, type JournalReader, type ScriptHistory } from '#journal';
import type { RequestedCall } from '#script-engine';
import type { Access } from '../access.ts';
import { type Attempt, attemptOf, type Examined } from '../attempt.ts';
import type { Authenticator } from '../authenticator.ts';
import { sharesItsTurn, SIDE_BY_SIDE_MAX } from '../batch-runner.ts';
import type { CallPipeline, Prepared } from '../call-pipeline.ts';
import type { Examiner } from '../examiner.ts';
import type { OwnedCall } from '../live-call.ts';
import { failedResult } from '../results.ts';

/** How long a call is waited for before the script asks itself whether to stay in memory. */
export const SLICE_MS = 1_000;
/** A script cannot send a call again under its id as a client would, so that is done for it. */
const PASSING = ['overloaded', 'unavailable'];
const PASSING_MS_MAX = 30_000;
const RESEND_MS_FIRST = 50;
const RESEND_MS_MAX = 2_000;

export interface InnerCallParts {
  pipeline: CallPipeline;
  examiner: Examiner;
  authenticator: Authenticator;
  reader: JournalReader;
}

/** Where a call stands: ended, refused just now, or recorded and still open. */
export type Standing = { result: CallResult; isNewRefusal?: true } | { open: CallRecord };

export interface InnerCall extends RequestedCall {
  number: number;
  callId: string;
  fingerprint: string;
  /** Whether it may run beside its neighbours. */
  shares?: boolean;
  standing?: Promise<Standing>;
}

interface Script {
  call: OwnedCall;
  history: ScriptHistory;
  signal: AbortSignal;
  /** Throws if the script has ended, or has gone to another replica. */
  requireOwned(): Promise<void>;
}

const diverged = (how: string): Fault =>
  new Fault('conflict', `Its replay diverged from the journal, so it was stopped: ${how}`);

const unreplayable = (callId: string, fate: string): Fault =>
  new Fault('tool_failed', `It cannot be replayed: the result of ${callId} ${fate}.`);

/** For work of a script's that only an outage can fail. */
export const patiently = <Value>(signal: AbortSignal, work: () => Promise<Value>): Promise<Value> =>
  retryUntil(work, (error) => signal.aborted || !isFault(error, 'unavailable', 'overloaded'));

/**
 * Takes one script's calls through the pipeline. They are answered in the order in which they were
 * made, so no timing can change what the script does, and a replay needs only their records.
 */
export class InnerCalls {
  private readonly queue: InnerCall[] = [];
  private readonly sending = new Set<Promise<CallResult>>();
  private count = 0;

  constructor(
    private readonly parts: InnerCallParts,
    private readonly script: Script,
  ) {}

  add(calls: RequestedCall[]): void {
    for (const call of calls) {
      const number = (this.count += 1);
      this.queue.push({ ...call, number, callId: this.idOf(number), fingerprint: '' });
    }
  }

  /** Starts all that may start, by a batch's rule, and gives the oldest call. */
  async next(): Promise<Required<InnerCall>> {
    for (const [place, call] of this.queue.slice(0, SIDE_BY_SIDE_MAX).entries()) {
      // One that was found not to share is looked at again only when its turn has come.
      if (!call.standing && (place === 0 || call.shares !== false)) await this.start(call, place);
      if (!call.shares) break;
    }
    return this.queue.shift() as Required<InnerCall>;
  }

  /** For a script that has stopped: a call that was on its way is then in the journal, or refused. */
  async untilStarted(): Promise<void> {
    await Promise.allSettled(this.sending);
  }

  /** For a replay that has come to its end. */
  async requireNoMoreRecorded(): Promise<void> {
    const number = this.count + 1;
    if (this.script.history.refusals.has(number) || (await this.recordOf(this.idOf(number)))) {
      throw diverged(`it ended without making its call ${this.idOf(number)} again.`);
    }
  }

  standingOf(record: CallRecord): Standing {
    const { state, opened } = record;
    if (state.status !== 'finished') return { open: record };
    if (!state.result) throw unreplayable(opened.call_id, 'has been erased');
    if (isExcerpt(state.result)) {
      throw unreplayable(opened.call_id, "was kept only in part, past the journal's quota");
    }
    return { result: state.result };
  }

  private async start(call: InnerCall, place: number): Promise<void> {
    const { signal } = this.script;
    const { pipeline, authenticator } = this.parts;
    const { tenant, principal, traceparent } = this.script.call.access;
    const access = await patiently(signal, () =>
      authenticator.reenter(tenant, principal, traceparent),
    );
    const attempt = this.attemptOf(call, access);
    const known = 'access' in attempt ? await this.recall(call) : { result: attempt };
    if (known) {
      call.shares = 'result' in known;
      call.standing = Promise.resolve(known);
      return;
    }
    const prepared = await pipeline.prepare(attempt as Attempt);
    call.shares = sharesItsTurn(prepared.examined);
    if (place > 0 && !call.shares) return;
    call.standing = this.perform(call, prepared);
    // It is awaited when its turn comes, or never.
    call.standing.catch(() => undefined);
  }

  /** A malformed call gets the same answer on every replay, so that needs no record. */
  private attemptOf(call: InnerCall, access: Access): Attempt | CallResult {
    const { stream, invocation } = this.script.call;
    const { context, can_answer } = invocation.caller;
    try {
      if (Buffer.byteLength(call.args) > MESSAGE_BYTES_MAX) {
        throw new Fault('too_large', `A call's arguments hold at most ${MESSAGE_BYTES_MAX} bytes.`);
      }
      const request = { tool: call.tool, args: parseExactJson(call.args), call_id: call.callId };
      const attempt = attemptOf(request, context, access);
      // No call from outside has this fingerprint, so none can stand in for the script's.
      call.fingerprint = access.secrets.cipher.mark(stream.recordId + attempt.fingerprint);
      const caller = { ...attempt.caller, can_answer };
      return { ...attempt, caller, fingerprint: call.fingerprint, script: stream.recordId };
    } catch (error) {
      return failedResult(call.callId, failureOf(error), access.secrets.scrubber);
    }
  }

  /** What became of the call before the script was resumed, if it got that far. */
  private async recall({ number, callId, fingerprint }: InnerCall): Promise<Standing | undefined> {
    const { call, history } = this.script;
    if (!call.isResumed) return undefined;
    const refusal = history.refusals.get(number);
    const record = refusal ? undefined : await this.recordOf(callId);
    const earlier = refusal ?? record?.opened;
    if (!earlier) return undefined;
    if (earlier.fingerprint !== fingerprint) {
      throw diverged(`its call ${callId} had another tool or other arguments the first time.`);
    }
    if (record) return this.standingOf(record);
    if (!refusal?.result) throw unreplayable(callId, 'has been erased');
    return { result: refusal.result };
  }

  private async perform(call: InnerCall, { examined, isHooked }: Prepared): Promise<Standing> {
    const { pipeline, examiner } = this.parts;
    const { signal } = this.script;
    let attempt: Examined = isHooked ? await pipeline.askHooks(examined) : examined;
    const givesUpAtMs = performance.now() + PASSING_MS_MAX;
    for (let pauseMs = RESEND_MS_FIRST; ; pauseMs = Math.min(pauseMs * 2, RESEND_MS_MAX)) {
      if (!attempt.failure && !attempt.tool.pure) await this.script.requireOwned();
      signal.throwIfAborted();
      const sending = pipeline.carryOut(attempt, { untilMs: performance.now() + SLICE_MS });
      this.sending.add(sending);
      const result = await sending.finally(() => this.sending.delete(sending));
      if (result.state === 'finished' && !result.error && !result.replayed) return { result };
      const record = await this.recordOf(call.callId);
      if (record && record.opened.fingerprint !== call.fingerprint) {
        throw diverged(`its call ${call.callId} was made with other arguments elsewhere.`);
      }
      if (record) return this.standingOf(record);
      // What examining or a hook has refused stays refused: sending it again would pass the hook.
      const mayPass = !attempt.failure && PASSING.includes(result.error?.code ?? '');
      if (result.error && !(mayPass && performance.now() < givesUpAtMs)) {
        // One that was shed has now been looked up.
        return { result: { ...result, state: 'finished' }, isNewRefusal: true };
      }
      await pause(pauseMs, signal);
      if (!attempt.failure) attempt = await examiner.reexamine(attempt);
    }
  }

  /** A call that someone else made under the id is not the script's. */
  private async recordOf(callId: string): Promise<CallRecord | undefined> {
    const { tenant, recordId } = this.script.call.stream;
    const record = await patiently(this.script.signal, () =>
      this.parts.reader.find(tenant, callId),
    );
    return record?.opened.script_record_id === recordId ? record : undefined;
  }

  private idOf(number: number): string {
    return `${this.script.call.callId}/${number}`;
  }
}
