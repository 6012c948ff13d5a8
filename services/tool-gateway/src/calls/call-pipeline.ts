import { failureOf } from '#bus';
import {
  type CallRequest,
  type CallResult,
  type CheckResult,
  type Failure,
  Fault,
} from '#contracts';
import type { CallRecord, JournalReader } from '#journal';
import type { Access } from './access.ts';
import type { Hooks } from './hooks.ts';
import { type Attempt, attemptOf, type Examined, refusedBy } from './attempt.ts';
import { measureShed } from './call-metrics.ts';
import { type CallOutcomes, WAIT_MS_MAX, type Waiting } from './call-outcomes.ts';
import type { CallOwner } from './call-owner.ts';
import type { CallStarter } from './call-starter.ts';
import type { Examiner } from './examiner.ts';
import type { HeldCalls } from './held/held-calls.ts';
import type { Quotas } from './quotas.ts';
import type { Refusals } from './refusals.ts';
import { failedResult, heldResult, shedResult, withDoubt } from './results.ts';
import type { Slots } from './slots.ts';

const CONFLICT: Failure = {
  code: 'conflict',
  message:
    'This call_id was used for a call with another tool, caller or arguments. Use a new one.',
};

export const waitMsOf = (request: { wait_ms?: number }): number =>
  Math.min(request.wait_ms ?? WAIT_MS_MAX, WAIT_MS_MAX);

/** A call with its verdict, which stands unless hooks are yet to be asked. */
export interface Prepared {
  examined: Examined;
  isHooked: boolean;
}

/** The one path of a call, from NATS, HTTP and MCP, alone or in a batch. */
export class CallPipeline {
  constructor(
    private readonly examiner: Examiner,
    private readonly hooks: Hooks,
    private readonly quotas: Quotas,
    private readonly starter: CallStarter,
    private readonly owner: CallOwner,
    private readonly outcomes: CallOutcomes,
    private readonly refusals: Refusals,
    private readonly reader: JournalReader,
    private readonly held: HeldCalls,
    private readonly slots: Slots,
  ) {}

  /** Throws only for a malformed request. Any other refusal is a result. */
  call(
    request: CallRequest,
    access: Access,
    onProgress?: Waiting['onProgress'],
  ): Promise<CallResult> {
    const waiting = { untilMs: performance.now() + waitMsOf(request), onProgress };
    const attempt = attemptOf(request, request.context, access);
    const answer = this.prepare(attempt)
      .then(({ examined, isHooked }) => (isHooked ? this.askHooks(examined) : examined))
      .then((examined) => this.conclude(examined, waiting));
    return this.outcomes.inTime(attempt, waiting, answer);
  }

  /** Hooks are not asked, since they may act on what they are told. */
  async check(request: CallRequest, access: Access): Promise<CheckResult> {
    const attempt = attemptOf(request, request.context, access);
    const examined = await this.examiner.examine(attempt);
    const { decision, failure } = access.secrets.scrubber.json({
      decision: examined.decision,
      failure: examined.failure,
    }).value;
    if (!decision) throw Fault.from(failure as Failure);
    return decision;
  }

  /** Everything up to the verdict, but for the hooks. A call that is known is not shown to them. */
  async prepare(attempt: Attempt): Promise<Prepared> {
    const examined = await this.examiner.examine(attempt);
    if (!this.hooks.applyTo(examined)) return { examined, isHooked: false };
    try {
      return { examined, isHooked: !(await this.findKnown(examined)) };
    } catch (error) {
      return { examined: refusedBy(error, examined), isHooked: false };
    }
  }

  askHooks(examined: Examined): Promise<Examined> {
    return this.hooks.run(examined);
  }

  /** Records and runs a prepared call, or answers with the call that already has its id. */
  carryOut(attempt: Examined, waiting: Waiting): Promise<CallResult> {
    return this.outcomes.inTime(attempt, waiting, this.conclude(attempt, waiting));
  }

  private async conclude(attempt: Examined, waiting: Waiting): Promise<CallResult> {
    const live = attempt.named ? this.owner.find(attempt.access.tenant, attempt.callId) : undefined;
    if (live) {
      if (live.call.fingerprint !== attempt.fingerprint)
        return this.refusals.refuse(attempt, CONFLICT);
      const result = { ...(await this.outcomes.awaitLive(live, waiting)), replayed: true };
      return this.held.handOver(result, live.call.stream, attempt.access);
    }
    try {
      const identifying = attempt.failure ? undefined : this.held.identify(attempt);
      return await this.startOrReplay(identifying ? await identifying : attempt, waiting);
    } catch (error) {
      return unsettled(attempt, failureOf(error));
    }
  }

  private async startOrReplay(attempt: Examined, waiting: Waiting): Promise<CallResult> {
    if (attempt.failure) return this.refuseOrReplay(attempt, attempt.failure, waiting);
    const start = await this.quotas
      .admit(attempt)
      .then((room) => this.starter.start(attempt, room))
      .catch((error: unknown) => failureOf(error));
    if ('live' in start) return this.outcomes.awaitLive(start.live, waiting);
    if ('held' in start) return heldResult(attempt.callId, start.held);
    if ('known' in start) return this.replay(attempt, start.known, waiting);
    if (start.code === 'unavailable' || start.code === 'internal') throw Fault.from(start);
    return this.refuseOrReplay(attempt, start, waiting);
  }

  /** A call that is known is never refused, whatever has changed since it was first sent. */
  private async refuseOrReplay(
    attempt: Attempt,
    failure: Failure,
    waiting: Waiting,
  ): Promise<CallResult> {
    const known = await this.findKnown(attempt);
    if (known) return this.replay(attempt, known, waiting);
    if (failure.code !== 'overloaded') return this.refusals.refuse(attempt, failure);
    const message = `${failure.message} Nothing ran; try again shortly.`;
    return this.refusals.refuse(attempt, { ...failure, message });
  }

  private async replay(
    attempt: Attempt,
    known: CallRecord,
    { untilMs }: Waiting,
  ): Promise<CallResult> {
    if (known.opened.fingerprint !== attempt.fingerprint)
      return this.refusals.refuse(attempt, CONFLICT);
    const result = await this.outcomes.awaitRecord(
      known,
      known.state.status === 'held' || known.awaited?.approval ? 0 : untilMs - performance.now(),
    );
    return this.held.handOver({ ...result, replayed: true }, known, attempt.access);
  }

  private async findKnown({ named, access, callId }: Attempt): Promise<CallRecord | undefined> {
    if (!named) return undefined;
    const release = this.slots.lookUp(access.tenant);
    return this.reader.findUnlikely(access.tenant, callId).finally(release);
  }
}

/** The answer when the journal could not say, or be asked, what became of the call's id. */
function unsettled({ callId, named, access }: Attempt, failure: Failure): CallResult {
  if (failure.code === 'overloaded') {
    measureShed(access.tenant, 'queue');
    return shedResult(callId, failure);
  }
  const isInDoubt = named && failure.code === 'unavailable';
  return failedResult(callId, isInDoubt ? withDoubt(failure) : failure, access.secrets.scrubber);
}
